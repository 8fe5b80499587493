include(generator/generate.cmake)

# The lite runtime cannot hold options, and no code reads them, but protoc includes their header.
file(CONFIGURE OUTPUT posewire/options.pb.h CONTENT "// Empty: only the generator reads options.\n")

file(GLOB schemas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} posewire/v1/*.proto)

# Code is generated for the lite runtime, so that the SDK needs no reflection.
foreach(schema IN LISTS schemas)
  string(REPLACE ".proto" ".pb" stem ${CMAKE_CURRENT_BINARY_DIR}/${schema})
  add_custom_command(OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc --cpp_out=lite:${CMAKE_CURRENT_BINARY_DIR} ${schema}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS ${schema})
  list(APPEND generated ${stem}.cc ${stem}.h)
endforeach()
add_custom_target(posewire_proto_sources DEPENDS ${generated})
if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(generated_sources posewire_proto_sources)
endif()

add_library(posewire_proto STATIC ${generated})
add_dependencies(posewire_proto posewire_proto_sources)
target_compile_features(posewire_proto PUBLIC cxx_std_20)
target_include_directories(posewire_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(posewire_proto PUBLIC protobuf::libprotobuf-lite)
