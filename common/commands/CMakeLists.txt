posewire_library(commands
  SOURCES check_command.cpp commands.cpp commands_writer.cpp
  LINK posewire_base posewire_proto)
