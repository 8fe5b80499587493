posewire_library(codec
  SOURCES
    level.cpp
    pose_codec.cpp
    quantiser/frame_draft.cpp
    quantiser/quantiser.cpp
    v1/decode.cpp
    v1/encode.cpp
    v1/geometry.cpp
    v1/lattice.cpp
    v1/rotations.cpp
    v1/tables.cpp
    v2/chained_part.cpp
    v2/codec.cpp
    v2/frequencies.cpp
  LINK posewire_anim)

# Highway has these include themselves, once for each instruction set.
set_source_files_properties(quantiser/quantiser.cpp v1/rotations.cpp v2/chained_part.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

option(POSEWIRE_PLAIN_VECTORS "Use the codec's standard C++ even where GNU's vectors exist" OFF)
if(POSEWIRE_PLAIN_VECTORS)
  target_compile_definitions(posewire_codec PUBLIC POSEWIRE_PLAIN_VECTORS)
endif()
