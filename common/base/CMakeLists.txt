find_package(fmt REQUIRED GLOBAL)
find_package(glm REQUIRED GLOBAL)
find_package(PkgConfig REQUIRED)
find_package(utf8cpp REQUIRED GLOBAL)  # Headers only.
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

posewire_library(base
  SOURCES base64.cpp math.cpp text.cpp
  LINK fmt::fmt $<BUILD_INTERFACE:glm::glm>)
target_link_libraries(posewire_base PRIVATE PkgConfig::sodium utf8cpp)
target_include_directories(posewire_base PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>)
