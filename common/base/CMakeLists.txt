find_package(fmt REQUIRED GLOBAL)
find_package(glm REQUIRED GLOBAL)

posewire_library(base SOURCES math.cpp text.cpp LINK fmt::fmt $<BUILD_INTERFACE:glm::glm>)
target_include_directories(posewire_base PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>)
