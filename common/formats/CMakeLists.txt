find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)

posewire_library(formats
  SOURCES
    base64.cpp
    bvh.cpp
    diagnostics.cpp
    draft.cpp
    files.cpp
    import.cpp
    match.cpp
    numbers.cpp
    text.cpp
    unique_names.cpp
    xml.cpp
  LINK posewire_anim nlohmann_json::nlohmann_json PkgConfig::sodium pugixml::pugixml)
