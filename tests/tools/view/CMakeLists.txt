find_package(nlohmann_json REQUIRED)

posewire_test(view
  SOURCES drivers_test.cpp file_source_test.cpp room_source_test.cpp site_test.cpp
  LINK nlohmann_json::nlohmann_json posewire_server posewire_test_stage posewire_view)

# The sanitizers would add only time to what a browser sees.
if(POSEWIRE_NODE AND POSEWIRE_NPM AND NOT POSEWIRE_SANITIZERS)
  # The script goes beside the page's packages, among which it finds Playwright.
  set(folder ${PROJECT_BINARY_DIR}/tools/view/bundle)
  set(bundler ${PROJECT_SOURCE_DIR}/tools/view/bundle.js)
  set(script ${folder}/browser_test.mjs)
  file(GLOB scripts CONFIGURE_DEPENDS *.ts ${PROJECT_SOURCE_DIR}/tests/client_sdk/web/worm.ts
       ${PROJECT_SOURCE_DIR}/client_sdk/web/src/three/*)
  add_custom_command(OUTPUT ${script}
    COMMAND ${POSEWIRE_NODE} ${bundler} test ${CMAKE_CURRENT_SOURCE_DIR}/browser_test.ts ${script}
    WORKING_DIRECTORY ${folder}
    DEPENDS ${bundler} ${scripts} posewire_embedded_view_page)
  add_custom_target(view_browser_test ALL DEPENDS ${script})
  add_dependencies(view_browser_test posewire posewired)

  add_test(NAME view_browser COMMAND ${POSEWIRE_NODE} ${script} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # WebGL without a GPU takes every core that it can get.
  set_tests_properties(view_browser PROPERTIES
    ENVIRONMENT POSEWIRE_BIN=$<TARGET_FILE_DIR:posewire> PROCESSORS 2 TIMEOUT 900)
endif()
