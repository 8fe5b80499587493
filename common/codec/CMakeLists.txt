posewire_library(codec
  SOURCES
    decode.cpp
    encode.cpp
    geometry.cpp
    lattice.cpp
    level.cpp
    quantiser.cpp
    steering.cpp
    tables.cpp
  LINK posewire_anim)
