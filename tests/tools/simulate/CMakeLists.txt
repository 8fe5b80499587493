posewire_test(simulate SOURCES simulate_test.cpp LINK posewire_scenario)
