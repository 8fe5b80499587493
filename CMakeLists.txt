cmake_minimum_required(VERSION 3.25)
project(posewire VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Network animation replication server and client SDK")

set(POSEWIRE_DEPENDENCY_SOURCES "" CACHE PATH
    "Build the SDK alone, with its dependencies from the sources in this folder")
set(everything OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT POSEWIRE_DEPENDENCY_SOURCES)
  set(everything ON)
endif()

option(POSEWIRE_BUILD_SERVER "Build the server, the daemon and the tools" ${everything})
option(POSEWIRE_BUILD_TESTS "Build the tests, benchmarks and examples" ${everything})
option(POSEWIRE_BUILD_PORT_CHECKS "Build the programs with which ./dev ports tests the SDK" OFF)
option(POSEWIRE_SOCKETS "Give the SDK a UDP socket; without, the game carries its datagrams" ON)
option(POSEWIRE_INSTALL "Make install rules and packages for the libraries" ${PROJECT_IS_TOP_LEVEL})
option(POSEWIRE_WARNINGS_AS_ERRORS "Stop on a compiler warning" OFF)

if(POSEWIRE_BUILD_SERVER AND NOT POSEWIRE_SOCKETS)
  message(FATAL_ERROR "POSEWIRE_BUILD_SERVER needs POSEWIRE_SOCKETS")
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(client_sdk)

if(POSEWIRE_BUILD_SERVER)
  add_subdirectory(server)
  add_subdirectory(tools)
endif()

if(POSEWIRE_INSTALL)
  include(cmake/packaging.cmake)
endif()

if(POSEWIRE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
elseif(POSEWIRE_BUILD_PORT_CHECKS)
  add_subdirectory(tests/ports)
endif()
