find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

# `posewire view` serves its page with this too.
posewire_library(http SOURCES http.cpp timed_socket.cpp LINK posewire_udp)
target_link_libraries(posewire_http PRIVATE PkgConfig::httplib)

# What every tick and packet goes through.
posewire_library(daemon_rooms
  SOURCES
    connection.cpp
    listener.cpp
    log.cpp
    metrics.cpp
    room_loop.cpp
    room_recording.cpp
    room_thread.cpp
    rooms.cpp
  LINK posewire_host posewire_http posewire_json posewire_recorder posewire_udp)
target_link_libraries(posewire_daemon_rooms PRIVATE prometheus-cpp::core spdlog::spdlog)

posewire_library(daemon
  SOURCES
    admin_api.cpp
    agones.cpp
    asset_catalog.cpp
    asset_reloader.cpp
    daemon.cpp
    document.cpp
    document_json.cpp
    document_toml.cpp
    secrets.cpp
    settings.cpp
  LINK posewire_daemon_rooms)
target_link_libraries(posewire_daemon PRIVATE nlohmann_json::nlohmann_json PkgConfig::toml)

posewire_program(posewired SOURCES main.cpp LINK posewire_cli posewire_daemon)

# These are slow to optimise, and no tick waits for them.
target_compile_options(posewire_daemon PRIVATE -O0)
target_compile_options(posewire_http PRIVATE -O0)
target_compile_options(posewired PRIVATE -O0)

install(TARGETS posewired)
if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(programs posewired)
endif()
