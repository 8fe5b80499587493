# Tests that go through every command, so that a new one cannot be left out of anything.

posewire_test(every_command
  SOURCES
    description_test.cpp
    examples.cpp
    saved_state_test.cpp
    sdk_test.cpp
  LINK posewire_json posewire_test_stage)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME command_schema WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/schema_test.py)
set_tests_properties(command_schema PROPERTIES ENVIRONMENT PROTOC=$<TARGET_FILE:protobuf::protoc>)
