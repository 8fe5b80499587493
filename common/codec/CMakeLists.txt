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
