posewire_test(client
  SOURCES
    commands_test.cpp
    graph_prediction_test.cpp
    hostile_server_test.cpp
    prediction_test.cpp
  LINK posewire_test_stage)
posewire_test(owner
  SOURCES inputs_test.cpp keyed_play_test.cpp own_joints_test.cpp own_root_test.cpp
  LINK posewire_test_stage)
