// Owns a room, walks a character through it, and prints where a hit test would find its foot.
//
//   example_c_room hero.mc3.xml
#include <posewire_server.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(pw_status status) {
  if (status == PW_OK) return;
  fprintf(stderr, "%s\n", pw_server_last_error());
  exit(1);
}

static void open_scene(pw_server* server, const char* file) {
  pw_load load;
  pw_load_init(&load, sizeof load);
  load.name = "hero";
  load.path = file;
  check(pw_server_apply(server, &load.command));

  pw_spawn spawn;
  pw_spawn_init(&spawn, sizeof spawn);
  spawn.character = "alice";
  spawn.rig = "hero";
  check(pw_server_apply(server, &spawn.command));

  pw_play play;
  pw_play_init(&play, sizeof play);
  play.character = "alice";
  play.clip = "hero/Walk";
  check(pw_server_apply(server, &play.command));
}

static void print_foot(pw_server* server) {
  pw_snapshot pose;
  check(pw_server_get_snapshot(server, "alice", NULL, NULL, 0, 0, &pose, sizeof pose));
  for (uint32_t i = 0; i < pose.joint_count; ++i) {
    if (strcmp(pose.joints[i].name, "LeftFoot") != 0) continue;
    const pw_position foot = pose.joints[i].world.position;
    printf("the foot is at %.2f %.2f %.2f\n", foot.x, foot.y, foot.z);
  }
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: example_c_room hero.mc3.xml\n", stderr);
    return 2;
  }
  pw_server* server = NULL;
  check(pw_server_create(NULL, &server));
  open_scene(server, argv[1]);
  for (int tick = 1; tick <= 30; ++tick) {  // A game would wait a thirtieth of a second for each.
    check(pw_server_tick(server, PW_SYSTEM_CLOCK));
    if (tick % 10 == 0) print_foot(server);
  }
  check(pw_server_destroy(server));
  return 0;
}
