// The Posewire client for C99 and for bindings. docs/sdk.md is the guide.
//
// Errors.  Every call returns a status and throws nothing. One that fails has changed nothing, and
//          pw_last_error() says why.
// Threads. A client or a clip may move between threads, but takes one call at a time; a client
//          answers a second with PW_BUSY. Different ones share nothing. Nothing waits for the
//          network. A client with a socket bakes clips on short-lived threads of its own.
// Text.    UTF-8, ended by a zero byte. Text passed in is copied, and null means empty. Text given
//          out is never null, and lasts until the client is next updated or closed.
// Arrays.  A call that fills `out` sets `*count` to the number that there are. If that is over
//          `capacity` it writes nothing else and returns PW_SHORT_BUFFER.
// Structs. One that has an init function must go through it, with the caller's sizeof; that and the
//          other `size` arguments let a struct grow without breaking programs already built.
// Units.   Times are seconds. Positions, rotations, sizes and forces are in the client's pw_axes.
#ifndef POSEWIRE_H
#define POSEWIRE_H

#include <stdint.h>

// Define POSEWIRE_STATIC when linking the static library.
#if defined(_WIN32) && defined(POSEWIRE_STATIC)
#define PW_API
#elif defined(_WIN32)
#define PW_API __declspec(dllimport)
#else
#define PW_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(performance-enum-size): C99 gives an enumeration no base type, hence the typedefs.

typedef uint8_t pw_bool;

typedef int32_t pw_status;
enum {
  PW_OK = 0,
  PW_INVALID = 1,       // The input is malformed or out of range.
  PW_NOT_FOUND = 2,     // It names something that does not exist.
  PW_CONFLICT = 3,      // It names something that exists already.
  PW_FORBIDDEN = 4,     // The viewer's role or allow-list does not permit it.
  PW_LIMIT = 5,         // It would pass a size or count limit.
  PW_RATE_LIMITED = 6,  // Too many, too fast; it may succeed later.
  PW_UNAVAILABLE = 7,   // A connection or a file is not usable.
  PW_NULL_ARGUMENT = 100,
  PW_STALE_HANDLE = 101,  // The character has left this client's sight, or never was in it.
  PW_SHORT_BUFFER = 102,
  PW_BUSY = 103,           // The client is inside another call, on this thread or another.
  PW_OUT_OF_MEMORY = 104,  // After either of these two, destroy the client.
  PW_INTERNAL = 105
};

// What a glTF point (x, y, z) becomes. Joints then fit a skeleton imported by the same rule.
typedef int32_t pw_axes;
enum {
  PW_AXES_GLTF = 0,   // (x, y, z): right-handed, Y up, metres.
  PW_AXES_UNITY = 1,  // (-x, y, z): left-handed, Y up, metres.
  PW_AXES_UNREAL = 2  // 100 (x, z, y): left-handed, Z up, centimetres.
};

typedef int32_t pw_mode;
enum {
  PW_MODE_JOINTS = 0,  // The server sends final joint transforms.
  PW_MODE_HYBRID = 1   // It sends clips, and joints only where they depart from the clips.
};

typedef int32_t pw_state;
enum { PW_STATE_CONNECTING = 1, PW_STATE_CONNECTED = 2, PW_STATE_CLOSED = 3 };

typedef int32_t pw_priority;
enum {
  PW_PRIORITY_CORE = 0,
  PW_PRIORITY_IDLE = 1,
  PW_PRIORITY_MOVEMENT = 2,
  PW_PRIORITY_ACTION = 3,
  PW_PRIORITY_ACTION2 = 4,
  PW_PRIORITY_ACTION3 = 5,
  PW_PRIORITY_ACTION4 = 6
};

// How tracks of equal priority share a channel: the latest first, or in proportion to weight.
typedef int32_t pw_ties;
enum { PW_TIES_LATEST = 0, PW_TIES_MIX = 1 };

typedef int32_t pw_event_kind;
enum {
  PW_EVENT_PLAYED = 1,
  PW_EVENT_STOPPED = 2,  // The fade-out begins.
  PW_EVENT_ENDED = 3,    // The track is over.
  PW_EVENT_LOOPED = 4,
  PW_EVENT_MARKER = 5,
  PW_EVENT_ENTERED = 6,  // A character came into sight.
  PW_EVENT_LEFT = 7,     // It went out of sight, or was despawned.
  PW_EVENT_STATE = 8,    // A machine entered a state.
  // These come only as a pw_feed_event. A viewer's `name` is its own, and its `value` is its role.
  PW_EVENT_VIEWER_JOINED = 9,
  PW_EVENT_VIEWER_LEFT = 10,
  PW_EVENT_ROOT_MOTION = 11
};

typedef int32_t pw_role;
enum {
  PW_ROLE_VIEWER = 0,     // Only watches.
  PW_ROLE_OWNER = 1,      // May also animate the characters that it owns.
  PW_ROLE_CONTROLLER = 2  // May do anything in its room.
};

// How a channel of a built clip gets from a key to the next one.
typedef int32_t pw_interpolation;
enum { PW_INTERPOLATION_LINEAR = 0, PW_INTERPOLATION_STEP = 1 };

enum { PW_TOKEN_BYTES = 2048, PW_KEY_BYTES = 32 };

// NOLINTEND(performance-enum-size)

typedef struct pw_vec3 {
  float x, y, z;
} pw_vec3;

typedef struct pw_position {
  double x, y, z;
} pw_position;

typedef struct pw_quat {
  float x, y, z, w;
} pw_quat;

// Scale first, then rotate, then translate.
typedef struct pw_transform {
  pw_vec3 translation;
  pw_quat rotation;
  pw_vec3 scale;
} pw_transform;

typedef struct pw_world_transform {
  pw_position position;
  pw_quat rotation;
  pw_vec3 scale;
} pw_world_transform;

// Such as "0.1.0".
PW_API const char* pw_version(void);

// One line on the last call that failed on this thread. The next failure overwrites it.
PW_API const char* pw_last_error(void);

// The connection ----------------------------------------------------------------------------------

typedef struct pw_client pw_client;

// Carries a datagram to the server. It may call pw_client_receive(), and nothing else on the
// client.
typedef void (*pw_send_callback)(void* user, const uint8_t* datagram, uint32_t size);
// Writes PW_TOKEN_BYTES to `token` and returns 1, or returns 0 if it has none yet. It must not
// wait.
typedef pw_bool (*pw_token_callback)(void* user, uint8_t* token);

typedef struct pw_client_options {
  uint32_t struct_size;
  pw_axes axes;
  pw_mode mode;
  uint32_t budget;           // The most bytes a second that the server may send; 262,144.
  double tolerance;          // In metres, whatever the axes; 0.001.
  const char* cache_folder;  // Where to keep clips between runs; nowhere by default.
  // If set, there is no socket: datagrams go out through this, and in through pw_client_receive().
  pw_send_callback send;
  // If set, a lost connection is made again: an update calls this about once a second until it
  // gives a token.
  pw_token_callback fresh_token;
  void* user;               // For both callbacks.
  double motion_tolerance;  // In metres, the error allowed between ticks; 0.01, and 0 is off.
} pw_client_options;
PW_API pw_status pw_client_options_init(pw_client_options* options, uint32_t size);

// Starts connecting to the server that the token names; updates carry it on. `options` may be null.
PW_API pw_status pw_client_create(const uint8_t* token, uint32_t token_size,
                                  const pw_client_options* options, pw_client** client);
// Tells the server, and does not reconnect. Unanswered commands get their replies.
PW_API pw_status pw_client_close(pw_client* client);
// Closes and frees it, after which the pointer must not be used. Null is allowed.
PW_API pw_status pw_client_destroy(pw_client* client);

// Call one of these once a frame: it receives, moves the display time on, and sends. The first
// reads the system's steady clock. The second takes the game's own, which must not go backwards.
PW_API pw_status pw_client_update(pw_client* client);
PW_API pw_status pw_client_update_at(pw_client* client, int64_t nanoseconds);

// With a send callback, queues a datagram from the server for the next update.
PW_API pw_status pw_client_receive(pw_client* client, const uint8_t* datagram, uint32_t size);

PW_API pw_status pw_client_set_mode(pw_client* client, pw_mode mode);
// As in pw_client_options.
PW_API pw_status pw_client_set_quality(pw_client* client, double tolerance, uint32_t budget);

typedef struct pw_client_info {
  pw_state state;
  pw_status close_code;  // Why the last connection ended; PW_OK while there is no such reason.
  const char* close_reason;
  double time;          // The room time on display. Give it to a ray to test against this frame.
  int64_t newest_tick;  // The latest that the server is known to have reached.
  int32_t tick_rate;    // 0 until connected.
} pw_client_info;
PW_API pw_status pw_client_get_info(pw_client* client, pw_client_info* info, uint32_t size);

// Totals are of the present connection.
typedef struct pw_stats {
  double round_trip;
  double loss;     // The share of recent packets from the server that went missing.
  double delay;    // From a tick on the server to its display; an estimate.
  double starved;  // The share of characters that were starved, over about the last second.
  uint64_t bytes_received;
  uint64_t bytes_sent;
  uint64_t poses_received;    // Poses of one character at one tick.
  uint64_t packets_rejected;  // As forged, malformed, repeated or naming an unknown clip.
  uint32_t connections;       // How many this client has made; it rises on a reconnect.
} pw_stats;
PW_API pw_status pw_client_get_stats(pw_client* client, pw_stats* stats, uint32_t size);

typedef struct pw_event {
  pw_event_kind kind;
  double time;  // Of the tick that reports it, on the room's clock.
  const char* character;
  const char* track;
  const char* name;   // Of a marker or a state.
  const char* value;  // Of a marker.
} pw_event;
// What the last update released. Each event of a character in sight comes once and in order.
PW_API pw_status pw_client_get_events(pw_client* client, pw_event* out, uint32_t capacity,
                                      uint32_t* count);

typedef struct pw_event_detail {
  float weight;      // The track's, at that moment.
  pw_bool stopping;  // The track had been stopped, and was fading out.
} pw_event_detail;
// More about one of those events, by its index.
PW_API pw_status pw_client_get_event_detail(pw_client* client, uint32_t index,
                                            pw_event_detail* detail, uint32_t size);

// Characters --------------------------------------------------------------------------------------

// One stay of a character in one client's sight. It may be kept from frame to frame: once the
// character has left, calls return PW_STALE_HANDLE, even if another has its slot or its name.
// All zero is no character.
typedef struct pw_character {
  uint32_t slot, generation;
} pw_character;

PW_API pw_status pw_client_get_characters(pw_client* client, pw_character* out, uint32_t capacity,
                                          uint32_t* count);
// PW_NOT_FOUND if it is not in sight.
PW_API pw_status pw_client_find_character(pw_client* client, const char* name,
                                          pw_character* character);

typedef struct pw_character_info {
  const char* name;
  const char* rig;
  double time;  // The room time that it shows: the client's, or earlier if it is sent less often.
  pw_world_transform root;
  pw_vec3 root_motion;  // How far root-motion tracks went in the last update, in its own space.
  uint32_t joint_count;
  uint32_t property_count;
  pw_bool owned;    // It is this viewer's to animate.
  pw_bool starved;  // What it shows is stale, for want of timely frames or news of its tracks.
} pw_character_info;
PW_API pw_status pw_character_get_info(pw_client* client, pw_character character,
                                       pw_character_info* info, uint32_t size);

// Relative to its parent, a joint is at c0 * T * inverse(c1), where T is what clips animate. For a
// Roblox joint, Part1 is `name` and Part0 its parent's.
typedef struct pw_joint {
  const char* name;
  int32_t parent;     // The index of an earlier joint, or -1.
  pw_transform rest;  // Relative to its parent.
  pw_transform c0;
  pw_transform c1;
  pw_bool has_box;  // The rig's file gives it a solid, which the rest describe.
  pw_vec3 box_size;
  pw_transform box_offset;  // Of its centre, in the joint's space.
  float box_red, box_green, box_blue, box_alpha;
} pw_joint;
PW_API pw_status pw_character_get_joints(pw_client* client, pw_character character, pw_joint* out,
                                         uint32_t capacity, uint32_t* count);
PW_API pw_status pw_character_find_joint(pw_client* client, pw_character character,
                                         const char* name, uint32_t* index);

// One for each joint: relative to its parent (a top joint to the root), and in the world.
PW_API pw_status pw_character_get_local_pose(pw_client* client, pw_character character,
                                             pw_transform* out, uint32_t capacity, uint32_t* count);
PW_API pw_status pw_character_get_world_pose(pw_client* client, pw_character character,
                                             pw_world_transform* out, uint32_t capacity,
                                             uint32_t* count);

typedef struct pw_property {
  const char* target;  // A joint, or a glTF material.
  const char* name;    // Such as "visible" or "material.roughness".
  float value;         // As the file has it, whatever the axes.
} pw_property;
PW_API pw_status pw_character_get_properties(pw_client* client, pw_character character,
                                             pw_property* out, uint32_t capacity, uint32_t* count);

typedef struct pw_track {
  const char* track;
  const char* clip;
  double time;
  double duration;
  double speed;
  float weight;
  pw_priority priority;
  pw_bool looped;
  pw_bool additive;
  pw_bool playing;  // 0 while it fades out.
} pw_track;
// In play order.
PW_API pw_status pw_character_get_tracks(pw_client* client, pw_character character, pw_track* out,
                                         uint32_t capacity, uint32_t* count);

// The state that the machine on a track is in. PW_NOT_FOUND if no machine has that track.
PW_API pw_status pw_character_get_state(pw_client* client, pw_character character,
                                        const char* track, const char** state);
// 0 until it is set. In joints mode the server sends only those of this viewer's own characters.
PW_API pw_status pw_character_get_parameter(pw_client* client, pw_character character,
                                            const char* name, float* value);
// Its own times the room's.
PW_API pw_status pw_character_get_time_scale(pw_client* client, pw_character character,
                                             float* scale);
// How tracks with `root_turn` turned it in the last update, in its own space.
PW_API pw_status pw_character_get_root_turn(pw_client* client, pw_character character,
                                            pw_quat* turn);

typedef struct pw_attachment {
  const char* parent;         // Empty if it is not attached.
  pw_world_transform offset;  // What a move sets meanwhile.
  int32_t joint;              // Of the parent's, or -1 for its root.
} pw_attachment;
PW_API pw_status pw_character_get_attachment(pw_client* client, pw_character character,
                                             pw_attachment* attachment, uint32_t size);

// Commands ----------------------------------------------------------------------------------------
//
//   pw_play play;
//   pw_play_init(&play, sizeof play);
//   play.character = "alice";
//   play.clip = "hero/Wave";
//   pw_client_send(client, &play.command, NULL);
//
// A field with a `has_` flag counts only if the flag is set. docs/animation.md gives the rules.

// The start of every command. Its init function fills it in, with a `kind` such as PW_COMMAND_PLAY.
typedef struct pw_command {
  uint32_t struct_size;
  uint32_t kind;
} pw_command;

typedef struct pw_names {
  const char* const* names;
  uint32_t count;
} pw_names;

// The commands are inserted here, from commands.proto.

// Queues a command for the next update. On a character that this viewer owns, a play, stop,
// adjust, set or trigger shows at once. It fails only for what can be told here; otherwise a reply
// follows under `*id`, unless that is 0: there was no need to send it. `id` may be null.
PW_API pw_status pw_client_send(pw_client* client, const pw_command* command, uint64_t* id);

// Commands that are applied in order within one tick, each whole or not at all.
typedef struct pw_batch {
  uint32_t struct_size;
  uint32_t command_count;
  const pw_command* const* commands;
  const char* key;  // Makes it safe to send again: a room applies each key once.
  int64_t tick;     // The room's next if it is absent or past.
  pw_bool has_tick;
} pw_batch;
PW_API pw_status pw_batch_init(pw_batch* batch, uint32_t size);

// For a controller. The commands' ids count on from `*first_id`, which may be null.
PW_API pw_status pw_client_send_batch(pw_client* client, const pw_batch* batch, uint64_t* first_id);

typedef struct pw_reply {
  uint64_t command;
  int64_t tick;      // At which the server applied or refused it.
  pw_status status;  // PW_OK, or the kind of refusal.
  pw_bool hit;       // It was a ray, and it hit what the last three describe.
  const char* reason;
  const char* hit_character;
  const char* hit_joint;
  double hit_distance;
} pw_reply;
// Those that the last update received.
PW_API pw_status pw_client_get_replies(pw_client* client, pw_reply* out, uint32_t capacity,
                                       uint32_t* count);

// Why the command of one of those replies may not look as it was meant to; usually empty.
PW_API pw_status pw_client_get_reply_warning(pw_client* client, uint32_t index,
                                             const char** warning);

// Where a sweep first touched one character.
typedef struct pw_strike {
  const char* character;
  const char* joint;
  double time;
  pw_position position;
} pw_strike;
// Of one of those replies, the earliest first.
PW_API pw_status pw_client_get_reply_strikes(pw_client* client, uint32_t index, pw_strike* out,
                                             uint32_t capacity, uint32_t* count);

// Plays a track that only this client sees, on a character whose clips it evaluates: its own, or
// any in hybrid mode. A stop or adjust of that track stays local too.
PW_API pw_status pw_client_play_local(pw_client* client, const pw_play* play);

// Shows a play on an owned character at once, and sends nothing. The game's server confirms it with
// a play of the same key. If none comes within a second, it blends out.
PW_API pw_status pw_client_predict(pw_client* client, const pw_play* play);

// Draws a character at a root that the game works out for itself, until it is given null. Nothing
// is sent, and the scale is ignored.
PW_API pw_status pw_client_set_local_root(pw_client* client, const char* character,
                                          const pw_world_transform* root);

// Streams joints of an owned character over its clips, as for VR or capture. Call it each frame;
// they fade back when it stops. What a pose leaves out is taken from the rest pose.
PW_API pw_status pw_client_stream_pose(pw_client* client, const char* character,
                                       const pw_joint_pose* joints, uint32_t joint_count);

// Queries and the feed ----------------------------------------------------------------------------
//
// These need a connection. Each query gets one answer, in order, from a later update. `query` may
// be null. docs/gameplay.md gives the rules.

// Asks for the clips, blends and machines that fit a rig.
PW_API pw_status pw_client_ask_clips(pw_client* client, const char* rig, uint64_t* query);
// For a controller. `*time` is clamped to the room's history, and null means the last tick. With a
// `viewer`, the answer is what that viewer drew, and with `by_display` the time is what its clock
// read. `clips_only` leaves out constraints, poses and physics.
PW_API pw_status pw_client_ask_snapshot(pw_client* client, const char* character,
                                        const double* time, const char* viewer, pw_bool by_display,
                                        pw_bool clips_only, uint64_t* query);

typedef struct pw_answer {
  uint64_t query;
  pw_status status;  // PW_OK, or the kind of refusal.
  pw_bool has_snapshot;
  const char* reason;
} pw_answer;
// Those that the last update received.
PW_API pw_status pw_client_get_answers(pw_client* client, pw_answer* out, uint32_t capacity,
                                       uint32_t* count);

typedef struct pw_clip_listing {
  const char* name;
  double duration;
  pw_bool looped;
} pw_clip_listing;
// The clips in one of those answers, by its index.
PW_API pw_status pw_client_get_answer_clips(pw_client* client, uint32_t index, pw_clip_listing* out,
                                            uint32_t capacity, uint32_t* count);

typedef struct pw_snapshot_joint {
  const char* name;
  int32_t parent;      // The index of an earlier joint, or -1.
  pw_transform local;  // Relative to its parent, or a top joint to the root.
  pw_world_transform world;
} pw_snapshot_joint;

// One character at one moment. Its arrays are the library's, and last until the next snapshot.
typedef struct pw_snapshot {
  double time;  // After clamping.
  pw_world_transform root;
  const pw_snapshot_joint* joints;
  const pw_property* properties;
  const pw_track* tracks;           // In play order.
  const char* const* track_states;  // For each track, the state of its machine, if it has one.
  uint32_t joint_count;
  uint32_t property_count;
  uint32_t track_count;
} pw_snapshot;
// The snapshot in one of those answers, by its index.
PW_API pw_status pw_client_get_answer_snapshot(pw_client* client, uint32_t index,
                                               pw_snapshot* snapshot, uint32_t size);

// For a controller: starts or stops the feed, which has all the room's events as soon as they
// arrive. On each connection it starts with a PW_EVENT_VIEWER_JOINED for everyone who is there.
PW_API pw_status pw_client_follow_feed(pw_client* client, pw_bool follows);

// A pw_event with its pw_event_detail, or one of the kinds that only a feed has.
typedef struct pw_feed_event {
  pw_event_kind kind;
  double time;
  const char* character;
  const char* track;
  const char* name;
  const char* value;
  pw_vec3 travel;  // Of root motion: in this tick, and in the character's own space.
  pw_quat turn;    // With it.
  float weight;
  pw_bool stopping;
} pw_feed_event;
// What the last update received.
PW_API pw_status pw_client_get_feed(pw_client* client, pw_feed_event* out, uint32_t capacity,
                                    uint32_t* count);

// Keys and tokens ---------------------------------------------------------------------------------
//
// A backend that shares a key with its servers issues one token for each connection. A key has
// PW_KEY_BYTES and a token PW_TOKEN_BYTES. Both are secrets, and the key must never reach a player.

// From the operating system's random source.
PW_API pw_status pw_key_generate(uint8_t* key);
// Reads a file that `posewire keygen` wrote.
PW_API pw_status pw_key_read_file(const char* path, uint8_t* key);

typedef struct pw_token_request {
  uint32_t struct_size;
  pw_role role;
  const char* server;  // The address that it advertises: "203.0.113.7:40000", "[::1]:40000".
  const char* room;
  const char* name;          // The viewer's. This and the room's have 1 to 96 bytes.
  int32_t lifetime;          // Seconds in which to start connecting; 30, and at most a day.
  int32_t timeout;           // Seconds of silence that end the connection; 10, and at most an hour.
  pw_names other_addresses;  // Up to 31 more of the same server. A client tries each in turn.
  int64_t issued_at;         // Unix time in milliseconds; now by default.
  pw_bool has_issued_at;
} pw_token_request;
PW_API pw_status pw_token_request_init(pw_token_request* request, uint32_t size);

// Writes a token that opens one connection, once.
PW_API pw_status pw_token_issue(const uint8_t* key, const pw_token_request* request,
                                uint8_t* token);

// Encodes it in base64. The count includes the zero byte.
PW_API pw_status pw_token_to_text(const uint8_t* token, char* out, uint32_t capacity,
                                  uint32_t* count);
// Decodes the base64 that `posewire token` and the admin API give.
PW_API pw_status pw_token_from_text(const char* text, uint8_t* out, uint32_t capacity,
                                    uint32_t* count);

// Clips made in code ------------------------------------------------------------------------------
//
// Keys may come in any order, and two at one time make a jump. A key sets the joint's animated
// transform itself, not an offset from its rest pose. Names and numbers are checked by the build.

typedef struct pw_clip pw_clip;

PW_API pw_status pw_clip_create(pw_axes axes, pw_clip** clip);
// Null is allowed.
PW_API pw_status pw_clip_destroy(pw_clip* clip);

PW_API pw_status pw_clip_add_translation(pw_clip* clip, const char* joint, double time,
                                         const pw_vec3* value, pw_interpolation next);
PW_API pw_status pw_clip_add_rotation(pw_clip* clip, const char* joint, double time,
                                      const pw_quat* value, pw_interpolation next);
PW_API pw_status pw_clip_add_scale(pw_clip* clip, const char* joint, double time,
                                   const pw_vec3* value, pw_interpolation next);
PW_API pw_status pw_clip_add_property(pw_clip* clip, const char* target, const char* name,
                                      double time, float value, pw_interpolation next);
PW_API pw_status pw_clip_add_marker(pw_clip* clip, const char* name, double time,
                                    const char* value);

// By default a clip ends at its last key or marker, is not looped, and has PW_PRIORITY_ACTION.
PW_API pw_status pw_clip_set_duration(pw_clip* clip, double seconds);
PW_API pw_status pw_clip_set_looped(pw_clip* clip, pw_bool looped);
PW_API pw_status pw_clip_set_priority(pw_clip* clip, pw_priority priority);

// The bytes for a pw_load, or to keep as a file.
PW_API pw_status pw_clip_build(const pw_clip* clip, uint8_t* out, uint32_t capacity,
                               uint32_t* count);

#ifdef __cplusplus
}
#endif

#endif
