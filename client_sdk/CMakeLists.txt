posewire_library(client
  SOURCES
    core/assets/asset_store.cpp
    core/assets/remote_rig.cpp
    core/link/command_queue.cpp
    core/link/connection.cpp
    core/link/live_poses.cpp
    core/link/secure_connection.cpp
    core/predict/commander.cpp
    core/predict/predictor.cpp
    core/replica/character.cpp
    core/replica/correction.cpp
    core/replica/frame_buffer.cpp
    core/replica/pose_builder.cpp
    core/replica/remote_character.cpp
    core/replica/replica.cpp
    platform/client.cpp
    platform/clip_cache.cpp
    platform/transport.cpp
  LINK posewire_files posewire_net posewire_playout posewire_udp posewire_protocol)
target_include_directories(posewire_client PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
add_library(posewire::client ALIAS posewire_client)

add_subdirectory(c)
