// One room inside a game's own server, for C99 and for bindings. docs/embedding.md is the guide.
//
// It follows the rules at the top of posewire.h, whose commands and values it uses, except these:
//
// Errors.  pw_server_last_error() says why one of these calls failed.
// Threads. A server takes one call at a time, and answers a second with PW_BUSY. It starts no
//          thread except to write a recording, or as its room's `threads` asks.
// Text.    Text given out lasts until the server next applies a command or ticks.
// Clocks.  `nanoseconds` only paces the network, and must not go backwards. Always give the game's
//          own clock, or always PW_SYSTEM_CLOCK.
#ifndef POSEWIRE_SERVER_H
#define POSEWIRE_SERVER_H

#include <posewire.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PW_SYSTEM_CLOCK = -1 };  // NOLINT(performance-enum-size)

// One line on the last pw_server_ call that failed on this thread.
PW_API const char* pw_server_last_error(void);

// The room ----------------------------------------------------------------------------------------

typedef struct pw_server pw_server;

// Carries a datagram of at most 1,225 bytes to a peer, which is the game's own number for one of
// its connections. It may not call the server.
typedef void (*pw_server_send_callback)(void* user, uint64_t peer, const uint8_t* datagram,
                                        uint32_t size);
// Sees each command of an owner or a viewer that the room would take, and each sample of a live
// pose as a pw_set_pose. It returns PW_OK, or refuses with a status from PW_INVALID to
// PW_UNAVAILABLE and a `*reason` that is still there when it has returned. It may call
// pw_server_apply() and whatever only reads.
typedef pw_status (*pw_veto_callback)(void* user, const char* viewer, const pw_command* command,
                                      const char** reason);

// Lends the game's threads to a tick, in place of the room's own. It covers 0 up to `count` with
// calls of pw_server_run_job(), and returns when all have. It may not call the server.
typedef struct pw_job pw_job;
typedef void (*pw_parallel_for_callback)(void* user, const pw_job* job, uint32_t count);
// For any thread. `worker` is below the room's `threads`, and differs between calls that run at
// once. If it or the range is out of bounds, the tick fails.
PW_API pw_status pw_server_run_job(const pw_job* job, uint32_t begin, uint32_t end,
                                   uint32_t worker);

// How well a viewer with a focus is sent the characters up to some distance from it.
typedef struct pw_interest_tier {
  double range;
  double rate;             // Poses a second, at most.
  double tolerance_scale;  // Times the viewer's own tolerance.
} pw_interest_tier;

// The settings of a daemon's room, in glTF's axes and metres whatever the server's `axes`.
// docs/operating.md gives their defaults.
typedef struct pw_server_room_options {
  uint32_t struct_size;
  int32_t tick_rate;
  pw_vec3 gravity;
  pw_bool has_ground;
  double ground;                  // The height of the plane that force-based joints fall on.
  double history;                 // Seconds of poses kept for rewinding.
  const pw_interest_tier* tiers;  // Nearest first; with none, the default ones.
  uint32_t tier_count;
  uint32_t max_characters;
  uint32_t max_viewers;
  uint32_t max_viewer_budget;
  double owner_commands_per_second;
  double owner_live_poses_per_second;
  double owner_max_speed;
  double owner_max_reach;
  double owner_max_move_speed;
  double owner_max_fade;
  double owner_max_additive;
  double owner_bytes_per_second;
  uint32_t threads;  // How many share the work of a tick, with the one that runs it.
} pw_server_room_options;
PW_API pw_status pw_server_room_options_init(pw_server_room_options* options, uint32_t size);

// With neither `listen` nor `send` there are no viewers. With both, they may come either way.
typedef struct pw_server_options {
  uint32_t struct_size;
  pw_axes axes;
  const pw_server_room_options* room;  // Null for the defaults.
  const char* listen;  // HOST:PORT for a UDP socket of its own. Port 0 takes a free one.
  // What tokens must name. The defaults serve if all come from pw_server_issue_token().
  const uint8_t* key;     // PW_KEY_BYTES; random ones by default.
  const char* room_name;  // "default" by default.
  const char* address;    // IP:PORT; the socket's by default, so needed if that is a wildcard.
  pw_server_send_callback send;
  pw_veto_callback veto;
  pw_parallel_for_callback parallel_for;
  void* user;  // For the callbacks.
} pw_server_options;
PW_API pw_status pw_server_options_init(pw_server_options* options, uint32_t size);

// `options` may be null.
PW_API pw_status pw_server_create(const pw_server_options* options, pw_server** server);
// Tells its viewers and frees it, after which the pointer must not be used. Null is allowed.
PW_API pw_status pw_server_destroy(pw_server* server);

// Reads the socket, applies what is due, evaluates and sends. Call it `tick_rate` times a second.
PW_API pw_status pw_server_tick(pw_server* server, int64_t nanoseconds);

typedef struct pw_server_info {
  int64_t next_tick;    // From 0.
  double time;          // Of the last tick, on the room's clock.
  const char* address;  // The one that tokens name.
  pw_bool recording;    // It turns to 0 by itself if writing fails.
} pw_server_info;
PW_API pw_status pw_server_get_info(pw_server* server, pw_server_info* info, uint32_t size);

// Commands ----------------------------------------------------------------------------------------

// Applies a command whole, or refuses it and changes nothing. It shows from the next tick. A load
// may name a file, and is done when this returns.
PW_API pw_status pw_server_apply(pw_server* server, const pw_command* command);
// Why what the last one did may not look as it was meant to; usually empty.
PW_API pw_status pw_server_get_warning(pw_server* server, const char** warning);

// Keeps a batch for its tick. The commands' ids count on from `*first_id`, which may be null.
PW_API pw_status pw_server_submit(pw_server* server, const pw_batch* batch, uint64_t* first_id);
// For the submitted commands that the last tick applied or refused.
PW_API pw_status pw_server_get_replies(pw_server* server, pw_reply* out, uint32_t capacity,
                                       uint32_t* count);
// The warning for one of those replies, by its index.
PW_API pw_status pw_server_get_reply_warning(pw_server* server, uint32_t index,
                                             const char** warning);
PW_API pw_status pw_server_get_reply_strikes(pw_server* server, uint32_t index, pw_strike* out,
                                             uint32_t capacity, uint32_t* count);

// Reading the room --------------------------------------------------------------------------------

// Those of the last tick: first of tracks and characters, and then who joined and left.
PW_API pw_status pw_server_get_events(pw_server* server, pw_feed_event* out, uint32_t capacity,
                                      uint32_t* count);
// Their names, in spawn order.
PW_API pw_status pw_server_get_characters(pw_server* server, const char** out, uint32_t capacity,
                                          uint32_t* count);
// How far root-motion tracks carried the character in the last tick, in its own space.
PW_API pw_status pw_server_get_root_motion(pw_server* server, const char* character,
                                           pw_vec3* travel);
// How those with `root_turn` turned it. Apply this after the travel.
PW_API pw_status pw_server_get_root_turn(pw_server* server, const char* character, pw_quat* turn);
// Of a character that has been through a tick. The next four are as for
// pw_client_ask_snapshot().
PW_API pw_status pw_server_get_snapshot(pw_server* server, const char* character,
                                        const double* time, const char* viewer, pw_bool by_display,
                                        pw_bool clips_only, pw_snapshot* snapshot, uint32_t size);
// Answers a ray at once, with a hit or a miss. The reply's text lasts until the next one.
PW_API pw_status pw_server_raycast(pw_server* server, const pw_raycast* ray, pw_reply* reply);
// Answers a sweep at once. The strikes' text lasts until the next one.
PW_API pw_status pw_server_sweep(pw_server* server, const pw_sweep* sweep, pw_strike* out,
                                 uint32_t capacity, uint32_t* count);

// Viewers -----------------------------------------------------------------------------------------

// Writes the PW_TOKEN_BYTES that open one connection to this room, within 30 seconds.
PW_API pw_status pw_server_issue_token(pw_server* server, const char* viewer, pw_role role,
                                       uint8_t* token);

typedef struct pw_viewer {
  const char* name;  // It lasts until the viewers are next asked for.
  pw_role role;
  double round_trip;
} pw_viewer;
PW_API pw_status pw_server_get_viewers(pw_server* server, pw_viewer* out, uint32_t capacity,
                                       uint32_t* count);

// With a send callback, takes a datagram from a peer.
PW_API pw_status pw_server_receive(pw_server* server, uint64_t peer, const uint8_t* datagram,
                                   uint32_t size, int64_t nanoseconds);
// Reads the socket. Calling it between ticks makes handshakes quicker and round trips truer.
PW_API pw_status pw_server_poll(pw_server* server, int64_t nanoseconds);

// Saving ------------------------------------------------------------------------------------------

// The commands that rebuild this room, as the JSON of a batch. It lasts until the next save.
PW_API pw_status pw_server_save_state(pw_server* server, const char** json);
// Applies them to an empty room. If one is refused, those before it stay applied.
PW_API pw_status pw_server_restore_state(pw_server* server, const char* json);

// Records from the next tick on, to a file that must not exist yet. No tick waits for the disk.
PW_API pw_status pw_server_start_recording(pw_server* server, const char* path);
// Waits until the file is complete, or says why it ended early. Destroying the server does it too.
PW_API pw_status pw_server_stop_recording(pw_server* server);

#ifdef __cplusplus
}
#endif

#endif
