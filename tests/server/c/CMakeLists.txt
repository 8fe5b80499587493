posewire_test(server_c_api SOURCES server_test.cpp LINK posewire::server_c)

add_test(NAME server_c_exports COMMAND ${PROJECT_SOURCE_DIR}/tests/client_sdk/c/exports.sh
  $<TARGET_FILE:posewire_server_c> ${PROJECT_SOURCE_DIR}/server/c/include/posewire_server.h
  ${POSEWIRE_GENERATED}/include)
