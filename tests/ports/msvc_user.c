// Linked as MSVC would link it, with posewire.lib. It has no C runtime, since only Windows has
// MSVC's.
#include <posewire.h>

int start(void) {
  pw_play play;
  const int starts =
      pw_play_init(&play, sizeof play) == PW_OK && play.command.kind == PW_COMMAND_PLAY;
  const int refuses = pw_client_update(0) == PW_NULL_ARGUMENT && pw_last_error()[0] == 'c';
  return starts && refuses ? 42 : 1;
}
