posewire_library(replication
  SOURCES
    delivery/outbox.cpp
    delivery/packet_flow.cpp
    delivery/packet_log.cpp
    delivery/pose_scheduler.cpp
    interest/feeds.cpp
    interest/sight.cpp
    streams/delta_sender.cpp
    streams/frame_stream.cpp
    viewer.cpp
  LINK posewire_codec posewire_net posewire_room)
