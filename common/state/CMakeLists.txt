posewire_library(state
  SOURCES
    playhead.cpp
    rules.cpp
    sync.cpp
    timeline.cpp
    track.cpp
    track_events.cpp
  LINK posewire_anim)
