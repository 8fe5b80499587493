set(POSEWIRE_STATIC_PROTOBUF "" CACHE FILEPATH
    "A position-independent libprotobuf-lite.a to put inside the C library")

posewire_library(c_client
  SOURCES character.cpp client.cpp clip.cpp commands.cpp handles.cpp queries.cpp tokens.cpp
  LINK posewire_c_boundary posewire_client)

add_library(posewire_c SHARED
  $<TARGET_OBJECTS:posewire_c_boundary> $<TARGET_OBJECTS:posewire_c_client>)
add_library(posewire::c ALIAS posewire_c)
posewire_c_library(posewire_c posewire c)
target_include_directories(posewire_c INTERFACE
  $<BUILD_INTERFACE:${POSEWIRE_GENERATED}/include>)
if(WIN32)
  target_sources(posewire_c PRIVATE ${POSEWIRE_GENERATED}/internal/posewire.def)
endif()

if(POSEWIRE_STATIC_PROTOBUF)
  if(NOT EXISTS ${POSEWIRE_STATIC_PROTOBUF})
    message(FATAL_ERROR "POSEWIRE_STATIC_PROTOBUF: there is no file ${POSEWIRE_STATIC_PROTOBUF}")
  endif()
  # Taken whole and first, it leaves nothing for the shared protobuf-lite to supply.
  target_link_libraries(posewire_c PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${POSEWIRE_STATIC_PROTOBUF}>)
endif()
target_link_libraries(posewire_c PRIVATE posewire_client)

if(POSEWIRE_DEPENDENCY_SOURCES)
  # A player's machine may have no C++ runtime, or an older one.
  if(MINGW)
    target_link_options(posewire_c PRIVATE -static)
  elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
    target_link_options(posewire_c PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
  endif()

  # The static form, for platforms that load no libraries: one archive with every dependency in it.
  posewire_archive(posewire_c_static posewire_c_client)
  add_library(posewire::c_static ALIAS posewire_c_static)
  set_target_properties(posewire_c_static PROPERTIES OUTPUT_NAME posewire_static EXPORT_NAME c_static)
  target_compile_definitions(posewire_c_static INTERFACE POSEWIRE_STATIC)
  target_include_directories(posewire_c_static INTERFACE
    $<BUILD_INTERFACE:${POSEWIRE_GENERATED}/include>)
endif()
