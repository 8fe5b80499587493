find_package(nlohmann_json REQUIRED)

# The generated classes are lite, so JSON goes through a copy of the schema that is read at run time.
file(GLOB schemas RELATIVE ${PROJECT_SOURCE_DIR}/proto ${PROJECT_SOURCE_DIR}/proto/posewire/v1/*.proto)
list(TRANSFORM schemas PREPEND ${PROJECT_SOURCE_DIR}/proto/ OUTPUT_VARIABLE schema_files)
set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/schema.bin)
add_custom_command(OUTPUT ${descriptors}
  COMMAND protobuf::protoc --include_imports --descriptor_set_out=${descriptors} ${schemas}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/proto
  DEPENDS ${schema_files})
posewire_embed(schema ${descriptors})

posewire_library(json
  SOURCES batch_json.cpp dump.cpp proto_json.cpp room_json.cpp schema_faults.cpp
  LINK nlohmann_json::nlohmann_json posewire_embedded_schema posewire_formats posewire_protocol)
# The full runtime contains the lite one. Linking it first keeps a second copy out of the process.
target_link_options(posewire_json INTERFACE
  "LINKER:--no-as-needed,$<TARGET_FILE:protobuf::libprotobuf>,--as-needed")
