posewire_library(playout SOURCES interpolate.cpp playout_clock.cpp LINK posewire_anim)
