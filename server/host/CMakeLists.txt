posewire_library(host
  SOURCES
    batches.cpp
    feed.cpp
    guest_limits.cpp
    input_commands.cpp
    inspection.cpp
    live_pose_decoder.cpp
    room_host.cpp
    room_host_intake.cpp
    room_host_queries.cpp
    secure_host.cpp
    snapshot_taker.cpp
    worker_pool.cpp
  LINK posewire_packs posewire_replication Threads::Threads)
