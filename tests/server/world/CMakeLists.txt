posewire_test(world
  SOURCES actor.cpp attachment_test.cpp constraints_test.cpp drawn_test.cpp root_motion_test.cpp
    strikes_test.cpp
  LINK posewire_test_stage)
