posewire_library(replication
  SOURCES
    delta_sender.cpp
    feeds.cpp
    frame_stream.cpp
    outbox.cpp
    packet_flow.cpp
    packet_log.cpp
    pose_scheduler.cpp
    sight.cpp
    viewer.cpp
  LINK posewire_codec posewire_net posewire_room)
