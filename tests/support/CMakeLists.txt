posewire_library(test_support SOURCES files.cpp random_anim.cpp simd_targets.cpp LINK posewire_anim)
