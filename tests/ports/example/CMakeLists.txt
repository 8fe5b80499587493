# A project of its own, which finds a port's folder as a game would.
cmake_minimum_required(VERSION 3.25)
project(game C CXX)
find_package(posewire 0.1 REQUIRED COMPONENTS c c_static)

add_executable(client_shared ../../../examples/c/client.c)
target_link_libraries(client_shared PRIVATE posewire::c)
add_executable(client_static ../../../examples/c/client.c)
target_link_libraries(client_static PRIVATE posewire::c_static)
if(MINGW)
  target_link_options(client_static PRIVATE -static)
endif()
