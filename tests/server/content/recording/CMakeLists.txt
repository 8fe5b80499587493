posewire_test(recording
  SOURCES damage_test.cpp file_test.cpp fixture_test.cpp replay_test.cpp show.cpp
  LINK posewire_recorder posewire_test_stage)
