# How every library and program of the project is declared.

set(POSEWIRE_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT EMSCRIPTEN)  # It has no shared libraries, and the code would only be larger.
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
endif()
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

if(POSEWIRE_SANITIZERS)
  add_compile_options(-fsanitize=${POSEWIRE_SANITIZERS} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${POSEWIRE_SANITIZERS})
endif()

function(posewire_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${POSEWIRE_WARNINGS_AS_ERRORS})
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
  endif()
  if(MSVC)
    target_compile_options(${target} PRIVATE /bigobj /utf-8)
  else()
    # Designated initialisers leave fields at their defaults on purpose.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow
                           -Wno-missing-field-initializers -fno-math-errno
                           -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
    # In a unity build, GCC takes every source for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# posewire_library(NAME SOURCES file... [LINK target...]) makes the static library posewire_NAME.
function(posewire_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(posewire_${name} STATIC ${arg_SOURCES})
  posewire_target_defaults(posewire_${name})
  target_link_libraries(posewire_${name} PUBLIC ${arg_LINK})
endfunction()

# posewire_program(NAME SOURCES file... [LINK target...])
function(posewire_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  posewire_target_defaults(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
endfunction()

# Sets `out` to the target and all of the project's own libraries that it links, however indirectly.
function(posewire_own_libraries out target)
  set(found "")
  set(waiting ${target})
  while(waiting)
    list(POP_FRONT waiting next)
    if(TARGET ${next})
      get_target_property(aliased ${next} ALIASED_TARGET)
      if(aliased)
        set(next ${aliased})
      endif()
    endif()
    if(next MATCHES "^posewire_" AND NOT next IN_LIST found)
      list(APPEND found ${next})
      get_target_property(linked ${next} LINK_LIBRARIES)
      if(linked)
        list(APPEND waiting ${linked})
      endif()
    endif()
  endwhile()
  set(${out} ${found} PARENT_SCOPE)
endfunction()

# posewire_archive(NAME TARGET) makes one static library of the target and all that it links of ours.
function(posewire_archive name target)
  posewire_own_libraries(parts ${target})
  list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${name} STATIC ${objects})
  add_dependencies(${name} ${parts})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  if(WIN32)
    target_link_libraries(${name} INTERFACE ws2_32 mswsock)
  endif()
endfunction()

# Sets up a shared library with a C interface, which exports only what exports.map beside it lists.
function(posewire_c_library target file_name component)
  posewire_target_defaults(${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${file_name}
    EXPORT_NAME ${component}
    VERSION ${PROJECT_VERSION}
    SOVERSION 0  # Rises only if a program built against an earlier header would break.
    INTERFACE_COMPILE_FEATURES ""  # Its users need no C++.
    LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  # Hidden visibility alone would still export the standard library's templates.
  if(WIN32)
    set_target_properties(${target} PROPERTIES PREFIX "")
  elseif(APPLE)
    target_link_options(${target} PRIVATE "LINKER:-exported_symbol,_pw_*" "LINKER:-dead_strip_dylibs")
  else()
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
    target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" "LINKER:--as-needed")
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
  endif()
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(programs)           # What `./dev build` builds: all that gets installed.
  add_custom_target(generated_sources)  # What must exist before a file can be linted.
endif()

# posewire_embed(NAME FILE) makes the library posewire_embedded_NAME, which defines
# `std::string_view posewire::embedded::NAME()` to return the file's content.
function(posewire_embed name file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${file} -DOUTPUT=${source}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${file} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_library(posewire_embedded_${name} STATIC ${source})
  target_compile_features(posewire_embedded_${name} PRIVATE cxx_std_20)
endfunction()
