# The libraries that the SDK stands on, from the system or from POSEWIRE_DEPENDENCY_SOURCES. Either
# way they are fmt::fmt, glm::glm, hwy::hwy, protobuf::libprotobuf-lite, protobuf::protoc,
# posewire::asio, posewire::sodium, Threads::Threads and utf8cpp.

find_package(Threads REQUIRED GLOBAL)

add_library(posewire::asio INTERFACE IMPORTED GLOBAL)
if(WIN32)
  target_link_libraries(posewire::asio INTERFACE ws2_32 mswsock)
endif()

if(POSEWIRE_DEPENDENCY_SOURCES)
  include(${CMAKE_CURRENT_LIST_DIR}/dependency_sources.cmake)
  return()
endif()

find_package(fmt REQUIRED GLOBAL)
find_package(glm REQUIRED GLOBAL)
find_package(hwy REQUIRED GLOBAL)
find_package(Protobuf REQUIRED GLOBAL)
find_package(utf8cpp REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
add_library(posewire::sodium ALIAS PkgConfig::sodium)
