posewire_library(sim_link SOURCES link.cpp LINK posewire_base)

# The virtual world, which tests and benchmarks use too.
posewire_library(sim
  SOURCES display_meter.cpp histogram.cpp world.cpp
  LINK posewire_client posewire_host posewire_sim_link)

posewire_library(scenario SOURCES report.cpp run.cpp scenario.cpp LINK posewire_json posewire_sim)
