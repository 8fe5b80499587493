find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

posewire_test(daemon
  SOURCES
    admin_test.cpp
    agones_test.cpp
    parts_test.cpp
    process_test.cpp
    recording_test.cpp
    sidecar.cpp
    site.cpp
    viewers_test.cpp
  LINK PkgConfig::httplib posewire_client posewire_daemon ZLIB::ZLIB)
add_dependencies(daemon_test posewired)
set_source_files_properties(site.cpp PROPERTIES
  COMPILE_DEFINITIONS POSEWIRED="$<TARGET_FILE:posewired>")
