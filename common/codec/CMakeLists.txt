posewire_library(codec
  SOURCES
    level.cpp
    pose_codec.cpp
    v1/decode.cpp
    v1/encode.cpp
    v1/geometry.cpp
    v1/lattice.cpp
    v1/quantiser.cpp
    v1/steering.cpp
    v1/tables.cpp
    v2/codec.cpp
    v2/frequencies.cpp
  LINK posewire_anim)

option(POSEWIRE_PLAIN_VECTORS "Use the codec's standard C++ even where GNU's vectors exist" OFF)
if(POSEWIRE_PLAIN_VECTORS)
  target_compile_definitions(posewire_codec PUBLIC POSEWIRE_PLAIN_VECTORS)
endif()
