posewire_library(commands
  SOURCES check_command.cpp commands.cpp ${POSEWIRE_GENERATED}/internal/command_messages.cpp
  LINK posewire_base posewire_proto)
target_include_directories(posewire_commands PUBLIC
  $<BUILD_INTERFACE:${POSEWIRE_GENERATED}/internal>)

# Whatever can include <posewire/commands.h> needs the structs too.
target_include_directories(posewire_base PUBLIC $<BUILD_INTERFACE:${POSEWIRE_GENERATED}/include>)
