posewire_library(room
  SOURCES
    asset_pack.cpp
    character.cpp
    hit_shapes.cpp
    library.cpp
    live_pose.cpp
    outside_pose.cpp
    policy.cpp
    rewind.cpp
    room.cpp
    room_commands.cpp
    saved_state.cpp
    timeline_digest.cpp
  LINK posewire_formats posewire_physics posewire_playout posewire_protocol)
target_include_directories(posewire_room PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/server/include>)
