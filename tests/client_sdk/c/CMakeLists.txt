posewire_test(c_api
  SOURCES
    bad_input_test.cpp
    client_test.cpp
    gameplay_test.cpp
    match.cpp
  LINK posewire::c posewire::server posewire_test_allocations)

add_test(NAME c_exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:posewire_c>
  ${POSEWIRE_GENERATED}/include/posewire.h)

posewire_program(one_visit_server SOURCES one_visit_server.cpp LINK posewire::server)
target_compile_options(one_visit_server PRIVATE -O0)

# posewire_visit(NAME ROLE PATTERN command...) is a test that runs visit.sh.
function(posewire_visit name role pattern)
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/visit.sh $<TARGET_FILE:one_visit_server> ${role}
            ${pattern} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:posewire_c>)
endfunction()

posewire_visit(example_c_client owner " is at " $<TARGET_FILE:example_c_client>)

if(POSEWIRE_SANITIZERS)
  # The library then needs the sanitizers' C++ runtime from its host.
  set_target_properties(example_c_client PROPERTIES LINKER_LANGUAGE CXX)
endif()
