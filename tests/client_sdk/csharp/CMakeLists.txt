find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME csharp_parity WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/parity_test.py)

# The libraries would need the sanitizers' C++ runtime from their host, which Mono cannot give them.
if(POSEWIRE_SANITIZERS)
  return()
endif()

set(run ${CMAKE_CURRENT_SOURCE_DIR}/csharp.sh ${POSEWIRE_GENERATED}/csharp)
foreach(program IN ITEMS examples/csharp/ConsoleClient.cs tests/client_sdk/csharp/BindingTest.cs)
  cmake_path(GET program STEM name)
  posewire_visit(csharp_${name} controller " is at " ${run} ${program}
                 ${CMAKE_CURRENT_BINARY_DIR}/${name}.exe)
endforeach()

# These bring their own room.
foreach(name IN ITEMS ServerTest SkeletonTest)
  add_test(NAME csharp_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${run} "tests/client_sdk/csharp/Match.cs tests/client_sdk/csharp/${name}.cs"
            ${CMAKE_CURRENT_BINARY_DIR}/${name}.exe)
  set_tests_properties(csharp_${name} PROPERTIES TIMEOUT 120
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:posewire_c>)
endforeach()
