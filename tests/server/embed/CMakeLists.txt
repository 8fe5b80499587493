posewire_test(embed SOURCES server_test.cpp LINK posewire::client posewire::server)
posewire_test(solids SOURCES solids_test.cpp LINK posewire::server posewire_test_stage)

add_test(NAME example_validate_shot COMMAND example_validate_shot examples/assets/hero.mc3.xml
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(example_validate_shot PROPERTIES PASS_REGULAR_EXPRESSION
  "the shot missed.*it hit runner's Head\\.\n$")
