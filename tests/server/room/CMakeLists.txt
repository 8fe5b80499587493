posewire_test(room
  SOURCES
    commands_test.cpp
    random_commands_test.cpp
    rewind_test.cpp
    tick_state_test.cpp
    track_rules_test.cpp
  LINK posewire_test_stage)
