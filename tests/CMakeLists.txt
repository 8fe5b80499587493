find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)

# posewire_test(NAME SOURCES file... [LINK target...]) makes the test program NAME_test.
function(posewire_test name)
  posewire_program(${name}_test ${ARGN})
  target_link_libraries(${name}_test PRIVATE posewire_test_support GTest::gmock GTest::gtest_main)
  # Optimising test bodies would triple their build time; the code under test stays optimised.
  target_compile_options(${name}_test PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# posewire_benchmark(NAME SOURCES file... [LINK target...]) makes NAME_bench, for `./dev bench`.
add_custom_target(benchmarks)
function(posewire_benchmark name)
  posewire_program(${name}_bench ${ARGN})
  target_link_libraries(${name}_bench PRIVATE posewire_test_support benchmark::benchmark)
  set_target_properties(${name}_bench PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(benchmarks ${name}_bench)
endfunction()

# posewire_fuzzer(NAME SOURCES file... [LINK target...]) makes NAME_fuzz, for `./dev fuzz`.
function(posewire_fuzzer name)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    posewire_program(${name}_fuzz ${ARGN})
    target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
    set_target_properties(${name}_fuzz PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

add_subdirectory(support)

# Every other folder that declares tests, benchmarks or fuzzers.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt */*/*/CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
