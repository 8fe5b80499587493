find_package(CLI11 REQUIRED)

posewire_library(cli SOURCES binding.cpp command.cpp output.cpp LINK posewire_base)
target_link_libraries(posewire_cli PRIVATE CLI11::CLI11)
# CLI11 takes seven times as long to compile optimised, and runs once.
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS POSEWIRE_VERSION="${PROJECT_VERSION}")
