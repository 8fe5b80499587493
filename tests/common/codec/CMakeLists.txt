posewire_library(codec_takes SOURCES takes.cpp LINK posewire_codec posewire_formats posewire_test_support)

posewire_test(codec
  SOURCES
    bitstream_test.cpp
    chain_test.cpp
    lattice_test.cpp
    takes_test.cpp
  LINK posewire_codec_takes posewire_test_allocations)
