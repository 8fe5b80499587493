set(POSEWIRE_STATIC_PROTOBUF "" CACHE FILEPATH
    "A position-independent libprotobuf-lite.a to put inside the C library")

add_library(posewire_c SHARED
  boundary.cpp
  character.cpp
  client.cpp
  clip.cpp
  command_reader.cpp
  commands.cpp
  handles.cpp
  ${POSEWIRE_GENERATED}/internal/c_commands.cpp)
add_library(posewire::c ALIAS posewire_c)
posewire_target_defaults(posewire_c)
set_target_properties(posewire_c PROPERTIES
  OUTPUT_NAME posewire
  EXPORT_NAME c
  VERSION ${PROJECT_VERSION}
  SOVERSION 0  # Rises only if a program built against an earlier posewire.h would break.
  DEFINE_SYMBOL POSEWIRE_C_EXPORTS
  INTERFACE_COMPILE_FEATURES ""  # Its users need no C++.
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set_source_files_properties(boundary.cpp PROPERTIES
  COMPILE_DEFINITIONS POSEWIRE_VERSION="${PROJECT_VERSION}")
target_include_directories(posewire_c INTERFACE
  $<BUILD_INTERFACE:${POSEWIRE_GENERATED}/include>)

if(POSEWIRE_STATIC_PROTOBUF)
  if(NOT EXISTS ${POSEWIRE_STATIC_PROTOBUF})
    message(FATAL_ERROR "POSEWIRE_STATIC_PROTOBUF: there is no file ${POSEWIRE_STATIC_PROTOBUF}")
  endif()
  # Taken whole and first, it leaves nothing for the shared protobuf-lite to supply.
  target_link_libraries(posewire_c PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${POSEWIRE_STATIC_PROTOBUF}>)
endif()
target_link_libraries(posewire_c PRIVATE posewire_client)

# Hidden visibility alone would still export the standard library's templates.
if(APPLE)
  target_link_options(posewire_c PRIVATE "LINKER:-exported_symbol,_pw_*" "LINKER:-dead_strip_dylibs")
elseif(NOT WIN32)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(posewire_c PRIVATE "LINKER:--version-script=${exports}" "LINKER:--as-needed")
  set_target_properties(posewire_c PROPERTIES LINK_DEPENDS ${exports})
endif()
