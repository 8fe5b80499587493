posewire_test(anim
  SOURCES
    accuracy_test.cpp
    blend_test.cpp
    curve_test.cpp
    root_motion_test.cpp
    sample_map_test.cpp
  LINK posewire_anim posewire_formats)
