find_package(Threads REQUIRED)

posewire_library(recorder
  SOURCES file_recorder.cpp recorder.cpp
  LINK posewire_recording posewire_room Threads::Threads)
