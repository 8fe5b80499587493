find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS url)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(brotli REQUIRED IMPORTED_TARGET libbrotlidec)

posewire_library(http SOURCES client.cpp decoding.cpp server.cpp LINK posewire_udp)
target_link_libraries(posewire_http PRIVATE Boost::url PkgConfig::brotli ZLIB::ZLIB)
# It is slow to optimise, and no tick waits for it.
target_compile_options(posewire_http PRIVATE -O0)
