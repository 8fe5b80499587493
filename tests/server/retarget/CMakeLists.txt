posewire_test(retarget SOURCES bones_test.cpp playing_test.cpp preparation_test.cpp retarget_test.cpp
  LINK posewire_test_stage)
