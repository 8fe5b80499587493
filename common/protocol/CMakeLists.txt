posewire_library(protocol
  SOURCES
    character_changes.cpp
    control_codec.cpp
    in_between_codec.cpp
    inputs.cpp
    negotiation.cpp
    pose_entries.cpp
    queries.cpp
    records.cpp
    rigging_controls.cpp
    track_codec.cpp
  LINK posewire_assets posewire_codec posewire_commands posewire_state)
