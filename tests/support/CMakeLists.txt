posewire_library(test_support SOURCES files.cpp random_anim.cpp LINK posewire_anim)
