posewire_test(formats
  SOURCES
    encoding_test.cpp
    export_test.cpp
    fbx_test.cpp
    fixtures.cpp
    gltf_extensions_test.cpp
    gltf_test.cpp
    import_test.cpp
    meshcraft_test.cpp
    set_test.cpp
  LINK meshoptimizer::meshoptimizer posewire_formats)
add_dependencies(formats_test posewire-fbx)
