posewire_test(client
  SOURCES
    commands_test.cpp
    graph_prediction_test.cpp
    hostile_server_test.cpp
    prediction_test.cpp
  LINK posewire_test_stage)
