# A library of its own, so that a game's client carries none of the server.
add_library(posewire_server_c SHARED
  create.cpp reading.cpp running.cpp ${POSEWIRE_GENERATED}/internal/c_command_writers.cpp)
add_library(posewire::server_c ALIAS posewire_server_c)
posewire_c_library(posewire_server_c posewire_server_c server_c)
target_include_directories(posewire_server_c PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# Its users start their commands with the client library's init functions.
target_link_libraries(posewire_server_c
  PRIVATE posewire_c_boundary posewire_json posewire_server
  INTERFACE posewire_c)
