posewire_library(tracks
  SOURCES
    check_command.cpp
    playhead.cpp
    rules.cpp
    sync.cpp
    timeline.cpp
    track.cpp
    track_events.cpp
  LINK posewire_anim)
