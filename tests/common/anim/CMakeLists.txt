posewire_test(anim
  SOURCES
    curve_test.cpp
  LINK posewire_anim)
