find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

# The test programs in which threads run side by side. `./dev tsan` builds and runs only these.
set(threaded_tests daemon recording tick_threads view)
add_custom_target(threaded_tests)
list(TRANSFORM threaded_tests APPEND _test OUTPUT_VARIABLE threaded_programs)
add_dependencies(threaded_tests ${threaded_programs})

# posewire_test(NAME SOURCES file... [LINK target...]) makes the test program NAME_test.
function(posewire_test name)
  posewire_program(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE posewire_test_support GTest::gmock GTest::gtest_main)
  # Optimising test bodies would triple their build time; the code under test stays optimised.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  if(name IN_LIST threaded_tests)
    set_tests_properties(${name} PROPERTIES LABELS threaded)
  endif()
endfunction()

# posewire_benchmark(NAME SOURCES file... [LINK target...]) makes NAME_bench, for `./dev bench`.
add_custom_target(benchmarks)
function(posewire_benchmark name)
  posewire_program(${name}_bench ${ARGN})
  target_link_libraries(${name}_bench PRIVATE posewire_test_support benchmark::benchmark)
  set_target_properties(${name}_bench PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(benchmarks ${name}_bench)
endfunction()

# posewire_fuzzer(NAME SOURCES file... [LINK target...]) makes NAME_fuzz, for `./dev fuzz`, and the
# test NAME_seeds, which runs it once on each file in fuzz/seeds/NAME. That needs no coverage
# counters, so it links the objects that the tests under ASan have built already.
function(posewire_fuzzer name)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT POSEWIRE_SANITIZERS MATCHES "address")
    return()
  endif()
  posewire_program(${name}_fuzz ${ARGN})
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  file(GLOB seeds CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/${name}/*)
  if(NOT seeds)
    message(FATAL_ERROR "The fuzzer ${name} has no seeds in tests/fuzz/seeds/${name}")
  endif()
  add_test(NAME ${name}_seeds COMMAND ${name}_fuzz ${seeds} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name}_seeds PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(support)

# Every other folder that declares tests, benchmarks or fuzzers.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt */*/*/CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "/(support|ports/example)/CMakeLists.txt$")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
