set(sources module.cpp no_disk.cpp)

if(NOT EMSCRIPTEN)
  # Only so that the linter finds how to compile them.
  add_library(posewire_web_module OBJECT EXCLUDE_FROM_ALL ${sources})
  posewire_target_defaults(posewire_web_module)
  target_link_libraries(posewire_web_module PRIVATE posewire::c posewire::client)
  return()
endif()

# bin/posewire.wasm: the C library, as a module that src/module.ts loads by itself.
set(exports ${POSEWIRE_GENERATED}/internal/wasm_exports.txt)
posewire_program(posewire_wasm
  SOURCES ${sources} ${POSEWIRE_GENERATED}/internal/wasm_layout_checks.cpp
  LINK posewire_c_client)
set_target_properties(posewire_wasm PROPERTIES
  OUTPUT_NAME posewire SUFFIX .wasm LINK_DEPENDS ${exports})
target_link_options(posewire_wasm PRIVATE
  --no-entry -sSTANDALONE_WASM -sEXPORTED_FUNCTIONS=@${exports}
  -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=4MB -sSTACK_SIZE=1MB -Wl,--stack-first
  -Wno-version-check)

# Apart from the other sources, it is left out for no_disk.cpp.
set_source_files_properties(../platform/disk_storage.cpp TARGET_DIRECTORY posewire_client
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Players download the module. Locales and wider numbers are never formatted, and only what runs in
# every frame is worth its size in speed.
target_compile_definitions(posewire_fmt PRIVATE FMT_STATIC_THOUSANDS_SEPARATOR=',')
target_compile_definitions(posewire_fmt PUBLIC FMT_USE_LONG_DOUBLE=0 FMT_USE_INT128=0 FMT_USE_FLOAT128=0)
foreach(cold IN ITEMS assets base c_boundary commands fmt net proto protobuf protocol)
  target_compile_options(posewire_${cold} PRIVATE -Oz)
endforeach()
target_compile_options(posewire_playout PRIVATE -O2)
set_source_files_properties(${PROJECT_SOURCE_DIR}/common/anim/eval/blend.cpp
  TARGET_DIRECTORY posewire_anim PROPERTIES COMPILE_OPTIONS -O2)
