posewire_library(client
  SOURCES
    asset_store.cpp
    character.cpp
    client.cpp
    clip_cache.cpp
    command_queue.cpp
    commander.cpp
    connection.cpp
    correction.cpp
    files.cpp
    frame_buffer.cpp
    live_poses.cpp
    pose_builder.cpp
    predictor.cpp
    remote_character.cpp
    remote_rig.cpp
    replica.cpp
    secure_connection.cpp
    transport.cpp
  LINK posewire_net posewire_playout posewire_udp posewire_protocol)
target_include_directories(posewire_client PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
add_library(posewire::client ALIAS posewire_client)

add_subdirectory(c)
