# Sanitized libraries cannot be linked by a plain project.
if(POSEWIRE_INSTALL AND NOT POSEWIRE_SANITIZERS)
  add_test(NAME installed_package WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(installed_package PROPERTIES TIMEOUT 900)
  add_test(NAME debian_package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/debian.sh ${PROJECT_BINARY_DIR})
  add_test(NAME alert_rules COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/alerts.sh ${PROJECT_BINARY_DIR}/promtool)
  # This one compiles the SDK again, so it runs only with `ctest -C slow`.
  add_test(NAME fetched_sdk CONFIGURATIONS slow WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fetched.sh ${PROJECT_BINARY_DIR})
endif()
