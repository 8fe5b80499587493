posewire_library(state
  SOURCES
    bind_cache.cpp
    evaluate.cpp
    playhead.cpp
    rules.cpp
    sync.cpp
    timeline.cpp
    track.cpp
    track_events.cpp
  LINK posewire_playout)
