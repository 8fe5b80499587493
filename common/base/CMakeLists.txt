posewire_library(base
  SOURCES base64.cpp math.cpp text.cpp
  LINK fmt::fmt $<BUILD_INTERFACE:glm::glm>)
target_link_libraries(posewire_base PRIVATE posewire::sodium utf8cpp)
target_include_directories(posewire_base PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/common/include>)
