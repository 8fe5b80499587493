// Joins a room, waves with any character that it owns, and prints what a game would draw.
//
//   example_c_client TOKEN [SECONDS]
#include <posewire.h>

#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
#define WAIT_A_FRAME() Sleep(16)
#else
#include <threads.h>
#define WAIT_A_FRAME() thrd_sleep(&(struct timespec){.tv_nsec = 16000000}, NULL)
#endif

#define MOST 1024  // A rig has no more joints. A game would grow the other buffers on demand.

static pw_client* client;

static void check(pw_status status) {
  if (status == PW_OK) return;
  fprintf(stderr, "%s\n", pw_last_error());
  pw_client_destroy(client);
  exit(1);
}

static void wave_if_owned(const char* name) {
  pw_character character;
  pw_character_info info;
  if (pw_client_find_character(client, name, &character) != PW_OK) return;
  check(pw_character_get_info(client, character, &info, sizeof info));
  if (!info.owned) return;

  pw_play play;
  pw_play_init(&play, sizeof play);
  play.character = name;
  play.clip = "hero/Wave";
  check(pw_client_send(client, &play.command, NULL));
}

static void react(void) {
  static pw_event events[MOST];
  static pw_reply replies[MOST];
  uint32_t count = 0;
  check(pw_client_get_events(client, events, MOST, &count));
  for (uint32_t i = 0; i < count; ++i) {
    if (events[i].kind == PW_EVENT_ENTERED) wave_if_owned(events[i].character);
    if (events[i].kind == PW_EVENT_PLAYED) {
      printf("%s: played %s\n", events[i].character, events[i].track);
    }
  }
  check(pw_client_get_replies(client, replies, MOST, &count));
  for (uint32_t i = 0; i < count; ++i) {
    if (replies[i].status != PW_OK) printf("refused: %s\n", replies[i].reason);
  }
}

static void draw(void) {
  static pw_character characters[MOST];
  static pw_joint joints[MOST];
  static pw_world_transform pose[MOST];
  uint32_t count = 0;
  check(pw_client_get_characters(client, characters, MOST, &count));
  for (uint32_t i = 0; i < count; ++i) {
    pw_character_info info;
    uint32_t joint_count = 0;
    check(pw_character_get_info(client, characters[i], &info, sizeof info));
    check(pw_character_get_joints(client, characters[i], joints, MOST, &joint_count));
    check(pw_character_get_world_pose(client, characters[i], pose, MOST, &joint_count));
    const pw_position tip = pose[joint_count - 1].position;
    printf("%s: %s is at %g %g %g\n", info.name, joints[joint_count - 1].name, tip.x, tip.y, tip.z);
  }
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fputs("usage: example_c_client TOKEN [SECONDS]\n", stderr);
    return 2;
  }
  uint8_t token[PW_TOKEN_BYTES];
  uint32_t token_size = 0;
  check(pw_token_from_text(argv[1], token, sizeof token, &token_size));
  check(pw_client_create(token, token_size, NULL, &client));

  const int frames = 60 * (argc > 2 ? atoi(argv[2]) : 10);
  for (int frame = 1; frame <= frames;) {
    WAIT_A_FRAME();
    pw_client_info info;
    check(pw_client_update(client));
    check(pw_client_get_info(client, &info, sizeof info));
    if (info.state == PW_STATE_CLOSED) {
      fprintf(stderr, "%s\n", info.close_reason);
      pw_client_destroy(client);
      return 1;
    }
    if (info.state == PW_STATE_CONNECTING) continue;
    react();
    if (frame++ % 60 == 0) draw();  // A game would draw in every frame.
  }
  pw_client_destroy(client);
  return 0;
}
