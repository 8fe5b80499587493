posewire_library(sim_link SOURCES link.cpp LINK posewire_base)
