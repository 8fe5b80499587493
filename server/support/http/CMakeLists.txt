find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

posewire_library(http SOURCES http.cpp timed_socket.cpp LINK posewire_udp)
target_link_libraries(posewire_http PRIVATE PkgConfig::httplib)
# It is slow to optimise, and no tick waits for it.
target_compile_options(posewire_http PRIVATE -O0)
