# Apart from the base, so that a core which must not touch the disk does not link it.
posewire_library(files SOURCES files.cpp LINK posewire_base)
