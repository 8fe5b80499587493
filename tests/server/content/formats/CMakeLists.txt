posewire_test(formats
  SOURCES
    encoding_test.cpp
    export_test.cpp
    fixtures.cpp
    gltf_test.cpp
    import_test.cpp
    meshcraft_test.cpp
    set_test.cpp
  LINK posewire_formats)
