# Apart from the base, so that a core which must not touch the disk does not link it.
posewire_library(files SOURCES c_file.cpp files.cpp key_file.cpp LINK posewire_base posewire::sodium)
