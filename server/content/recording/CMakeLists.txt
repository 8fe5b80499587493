find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

posewire_library(recording
  SOURCES
    blocks.cpp
    recorded_assets.cpp
    recorded_character.cpp
    replay.cpp
    scene.cpp
    segment_reader.cpp
    segment_writer.cpp
  LINK posewire_formats posewire_protocol PkgConfig::zstd)

find_package(Threads REQUIRED)

posewire_library(recorder
  SOURCES file_recorder.cpp recorder.cpp
  LINK posewire_recording posewire_tick_state Threads::Threads)
