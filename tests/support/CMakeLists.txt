posewire_library(test_support SOURCES files.cpp LINK posewire_anim)
