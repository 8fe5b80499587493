find_package(CLI11 REQUIRED)

posewire_library(cli_output SOURCES output.cpp LINK posewire_base)

posewire_library(cli SOURCES command.cpp options.cpp LINK CLI11::CLI11 posewire_cli_output)
target_compile_definitions(posewire_cli PRIVATE POSEWIRE_VERSION="${PROJECT_VERSION}")
# CLI11 takes seven times as long to compile optimised, and runs once.
target_compile_options(posewire_cli PRIVATE -O0)
