posewire_test(room
  SOURCES
    blend_rules_test.cpp
    commands_test.cpp
    gameplay_test.cpp
    machine_rules_test.cpp
    random_commands_test.cpp
    restore_test.cpp
    rewind_test.cpp
    tick_state_test.cpp
    time_scale_test.cpp
    track_rules_test.cpp
  LINK posewire_test_stage)
