posewire_library(skin SOURCES outline.cpp skin_fitter.cpp LINK posewire_retarget)
