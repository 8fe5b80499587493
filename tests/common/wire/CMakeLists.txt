posewire_test(wire
  SOURCES
    assets_test.cpp
  LINK posewire_wire)
