find_package(Boost 1.81 REQUIRED CONFIG)
find_package(ZLIB REQUIRED)

posewire_test(daemon
  SOURCES
    admin_test.cpp
    agones_test.cpp
    gameplay_test.cpp
    parts_test.cpp
    process_test.cpp
    recording_test.cpp
    sidecar.cpp
    site.cpp
    viewers_test.cpp
    web_peer.cpp
    websocket_test.cpp
  LINK Boost::headers posewire_client posewire_daemon ZLIB::ZLIB)
add_dependencies(daemon_test posewired)
set_source_files_properties(site.cpp PROPERTIES
  COMPILE_DEFINITIONS POSEWIRED="$<TARGET_FILE:posewired>")

add_test(NAME daemon_between_hosts WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hosts.sh $<TARGET_FILE_DIR:posewired>)
set_tests_properties(daemon_between_hosts PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
