find_package(Boost 1.81 REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

posewire_library(job_pool SOURCES rooms/job_pool.cpp LINK Threads::Threads)
target_link_libraries(posewire_job_pool PRIVATE Boost::headers)

posewire_library(websocket
  SOURCES
    websocket/byte_stream.cpp
    websocket/certificate.cpp
    websocket/outbox.cpp
    websocket/peer.cpp
    websocket/strangers.cpp
    websocket/websocket_server.cpp
  LINK posewire_udp Threads::Threads)
target_link_libraries(posewire_websocket PRIVATE Boost::headers OpenSSL::SSL)
# Beast is slow to optimise further, and most of what a message costs is its system call.
target_compile_options(posewire_websocket PRIVATE -O1)

# What every tick and packet goes through.
posewire_library(daemon_rooms
  SOURCES
    admin/metrics.cpp
    log.cpp
    rooms/connection.cpp
    rooms/event_stream.cpp
    rooms/listener.cpp
    rooms/room_loop.cpp
    rooms/room_recording.cpp
    rooms/room_thread.cpp
    rooms/rooms.cpp
  LINK posewire_host posewire_http posewire_job_pool posewire_json posewire_recorder posewire_udp
       posewire_websocket)
target_link_libraries(posewire_daemon_rooms PRIVATE prometheus-cpp::core spdlog::spdlog)

posewire_library(daemon
  SOURCES
    admin/admin_api.cpp
    admin/answers.cpp
    admin/room_queries.cpp
    admin/secrets.cpp
    config/settings.cpp
    config/table_reader.cpp
    config/toml.cpp
    daemon.cpp
    fleet/agones.cpp
    rooms/asset_catalog.cpp
    rooms/asset_reloader.cpp
    rooms/recording_keeper.cpp
  LINK posewire_daemon_rooms)
target_link_libraries(posewire_daemon PRIVATE PkgConfig::toml)

posewire_program(posewired SOURCES main.cpp LINK posewire_cli posewire_daemon)

# These are slow to optimise, and no tick waits for them.
target_compile_options(posewire_daemon PRIVATE -O0)
target_compile_options(posewire_job_pool PRIVATE -O0)
target_compile_options(posewired PRIVATE -O0)

add_dependencies(posewired posewire-fbx)
install(TARGETS posewired)
if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(programs posewired)
endif()
