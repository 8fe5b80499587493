# Writes the code that follows from commands.proto into POSEWIRE_GENERATED, and installs what is
# public. It runs while configuring, so the headers are there before any target, linter or editor
# looks for them. It needs only the host's Python and protoc, whatever the target platform.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
get_target_property(protoc protobuf::protoc LOCATION)
set(POSEWIRE_GENERATED ${PROJECT_BINARY_DIR}/generated CACHE INTERNAL "")

file(GLOB inputs CONFIGURE_DEPENDS
  ${CMAKE_CURRENT_LIST_DIR}/*.py
  ${PROJECT_SOURCE_DIR}/proto/posewire/options.proto
  ${PROJECT_SOURCE_DIR}/proto/posewire/v1/assets.proto
  ${PROJECT_SOURCE_DIR}/proto/posewire/v1/commands.proto
  ${PROJECT_SOURCE_DIR}/client_sdk/c/posewire.in.h
  ${PROJECT_SOURCE_DIR}/server/c/include/posewire_server.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})

execute_process(
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_LIST_DIR}/generate.py ${protoc}
          ${PROJECT_SOURCE_DIR} ${POSEWIRE_GENERATED}
  COMMAND_ERROR_IS_FATAL ANY)

if(POSEWIRE_INSTALL)
  install(DIRECTORY ${POSEWIRE_GENERATED}/include/posewire TYPE INCLUDE)
  install(DIRECTORY ${POSEWIRE_GENERATED}/csharp/
          DESTINATION ${CMAKE_INSTALL_DATADIR}/posewire/csharp/Posewire)
endif()
