posewire_test(replication
  SOURCES
    chains_test.cpp
    cost_test.cpp
    crowd_test.cpp
    figures_test.cpp
    hostile_client_test.cpp
    negotiation_test.cpp
    scenarios_test.cpp
    tolerance_test.cpp
  LINK posewire_plain_server posewire_test_load)
posewire_test(controls
  SOURCES analog_test.cpp control_codec_test.cpp convergence_test.cpp
  LINK posewire_test_stage)
posewire_test(production
  SOURCES connections_test.cpp gameplay_test.cpp
  LINK posewire_test_stage)
posewire_test(unruly_owners SOURCES unruly_owners_test.cpp LINK posewire_test_stage)
posewire_test(motion SOURCES motion_test.cpp LINK posewire_test_load)
posewire_test(tick_threads SOURCES threads_test.cpp LINK posewire_test_stage)
