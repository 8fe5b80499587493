# The core has no socket, clock, thread or file: a platform lends it those.
posewire_library(client_core
  SOURCES
    core/assets/asset_store.cpp
    core/assets/remote_rig.cpp
    core/link/command_queue.cpp
    core/link/connection.cpp
    core/link/input_window.cpp
    core/link/live_poses.cpp
    core/link/queries.cpp
    core/link/secure_connection.cpp
    core/predict/as_inputs.cpp
    core/predict/commander.cpp
    core/predict/own_body.cpp
    core/predict/own_joints.cpp
    core/predict/own_root.cpp
    core/predict/predictor.cpp
    core/predict/predictor_graphs.cpp
    core/replica/character.cpp
    core/replica/correction.cpp
    core/replica/display_clock.cpp
    core/replica/frame_buffer.cpp
    core/replica/frame_controls.cpp
    core/replica/pose_builder.cpp
    core/replica/presenter.cpp
    core/replica/readout.cpp
    core/replica/remote_character.cpp
    core/replica/replica.cpp
    core/replica/told_events.cpp
  LINK posewire_net posewire_playout posewire_protocol)
target_include_directories(posewire_client_core PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

posewire_library(client
  SOURCES platform/client.cpp platform/companions.cpp platform/disk_storage.cpp platform/transport.cpp
  LINK posewire_client_core posewire_files Threads::Threads)
if(POSEWIRE_SOCKETS)
  target_sources(posewire_client PRIVATE platform/socket_transport.cpp)
  target_link_libraries(posewire_client PUBLIC posewire_udp)
else()
  target_sources(posewire_client PRIVATE platform/no_sockets.cpp)
endif()
if(POSEWIRE_BUILD_TESTS)
  # Only so that the linter finds how to compile it.
  add_library(posewire_no_sockets OBJECT EXCLUDE_FROM_ALL platform/no_sockets.cpp)
  posewire_target_defaults(posewire_no_sockets)
  target_link_libraries(posewire_no_sockets PRIVATE posewire_client_core)
endif()
add_library(posewire::client ALIAS posewire_client)

add_subdirectory(c)
add_subdirectory(web)
