# What the client's C library and the server's share: checking arguments, and converting values.
posewire_library(c_boundary
  SOURCES boundary.cpp command_reader.cpp readouts.cpp ${POSEWIRE_GENERATED}/internal/c_commands.cpp
  LINK posewire_base)
target_compile_definitions(posewire_c_boundary
  PUBLIC POSEWIRE_STATIC  # A DLL's exports are listed in posewire.def instead.
  PRIVATE POSEWIRE_VERSION="${PROJECT_VERSION}")
