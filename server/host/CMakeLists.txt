posewire_library(host
  SOURCES
    batches.cpp
    guest_limits.cpp
    input_commands.cpp
    live_pose_decoder.cpp
    room_host.cpp
    room_host_intake.cpp
    secure_host.cpp
  LINK posewire_packs posewire_replication)
