// The client SDK. docs/sdk.md is the guide.
//
// A Client and its Characters belong to one thread at a time. Spans, string views and Characters
// that it hands out are valid until the next update(). Nothing here waits for the network.
#pragma once

#include <posewire/commands.h>
#include <posewire/events.h>
#include <posewire/queries.h>
#include <posewire/result.h>
#include <posewire/types.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace posewire {

namespace sdk {
class RemoteCharacter;
}

// The solid that a rig's file gives a joint.
struct JointBox {
  Vec3 size;
  Transform offset;  // Of its centre, in the joint's space.
  std::array<float, 4> color{};
};

// Relative to its parent, a joint is at c0 * T * inverse(c1), where T is what clips animate.
// c0, c1, part0 and part1 are those of Roblox's joints; other formats mostly have identities.
struct JointInfo {
  std::string_view name;
  int parent = -1;  // The index of an earlier joint, or -1.
  Transform rest;   // Relative to its parent.
  Transform c0;
  Transform c1;
  std::string_view part0;  // The parent's name; empty for a top joint.
  std::string_view part1;  // Its own name.
  std::optional<JointBox> box;
};

struct PropertyInfo {
  std::string_view target;  // A joint, or a glTF material.
  std::string_view name;    // Such as "visible" or "material.roughness".
};

// One character as it should be drawn now. Poses are worked out when they are first asked for in
// a frame, so a character that is not drawn costs little.
class Character {
 public:
  explicit Character(sdk::RemoteCharacter& state) : state_(&state) {}

  // Differs for each time that any character comes into this client's sight.
  std::uint64_t id() const;
  std::string_view name() const;
  bool owned() const;  // Whether it is this viewer's to animate.

  std::string_view rig() const;
  std::span<const JointInfo> joints() const;  // Parents before children.
  std::span<const PropertyInfo> properties() const;
  std::optional<std::size_t> find_joint(std::string_view name) const;

  // The room time that it shows: Client::time(), or earlier if it is sent at a lower rate.
  double time() const;
  // Whether what it shows is stale: it is moving with no timely frame to move toward, or the news
  // of its tracks is late.
  bool starved() const;

  WorldTransform root() const;  // In the world, even while it is attached.
  // What it is attached to, as it is shown. The text is borrowed until the next update.
  struct Attachment {
    std::string_view parent;
    int joint = -1;         // Of the parent's, or -1 for its root.
    WorldTransform offset;  // What a Move sets meanwhile.
  };
  std::optional<Attachment> attachment() const;
  // One for each joint: relative to its parent (a top joint to the root), and in the world.
  std::span<const Transform> local_pose() const;
  std::span<const WorldTransform> world_pose() const;
  std::span<const float> property_values() const;

  std::span<const TrackState> tracks() const;  // In play order.
  // 0 until it is set. In joints mode the server sends only those of this viewer's own characters.
  float parameter(std::string_view name) const;
  float time_scale() const;  // Its own times the room's.
  // How far its root-motion tracks travelled in the last update, in its own space.
  Vec3 root_motion() const;
  float root_turn() const;  // How far those with `root_turn` turned it, in radians about +Y.

 private:
  sdk::RemoteCharacter* state_;
};

// Numbers a client's commands from 1, and never repeats.
using CommandId = std::uint64_t;

struct Reply {
  CommandId command = 0;
  std::int64_t tick = 0;  // At which the server applied or refused it.
  Outcome outcome;
};

enum class ConnectionState : std::uint8_t { kConnecting = 1, kConnected = 2, kClosed = 3 };

// Times are seconds. Totals are of the present connection.
struct ClientStats {
  double round_trip = 0;
  double loss = 0;     // The share of recent packets from the server that went missing.
  double delay = 0;    // From a tick on the server to its display; an estimate.
  double starved = 0;  // The share of characters that were starved, over about the last second.
  std::uint64_t bytes_received = 0;
  std::uint64_t bytes_sent = 0;
  std::uint64_t poses_received = 0;    // Poses of one character at one tick.
  std::uint64_t packets_rejected = 0;  // As forged, malformed, repeated or naming an unknown clip.
  std::uint32_t connections = 0;       // How many this client has made; it rises on a reconnect.
};

struct ClientOptions {
  Mode mode = Mode::kJoints;
  double tolerance = 0.001;  // Metres; at least 0.0001.
  std::uint32_t budget =
      262144;                // The most bytes a second that the server may send; at least 2,000.
  std::string cache_folder;  // Where to keep clips between runs; nowhere if it is empty.

  // If set, a lost connection is made again: this is called from update(), about once a second,
  // until it returns a fresh token. It should not block, so fetch the token elsewhere.
  std::function<std::optional<std::vector<std::uint8_t>>()> fresh_token;

  // If set, there is no socket: datagrams go out through this, and come in through receive().
  std::function<void(std::span<const std::uint8_t> datagram)> send;

  // Whether clips are made ready on threads of their own, since each can take a frame's time. They
  // are by default, except with `send`, where a client in virtual time must give the same results.
  std::optional<bool> bake_on_threads;

  // How far, in metres, a joint may be off between ticks in `joints` mode. The server sends extra
  // keys where it would be further. It counts as at least twice `tolerance`, and 0 is off.
  double motion_tolerance = 0.01;
};

class Client {
 public:
  // Starts connecting to the server that the token names; update() carries it on.
  static Result<Client> connect(std::span<const std::uint8_t> token, ClientOptions options = {});

  Client(Client&& other) noexcept;
  Client& operator=(Client&& other) noexcept;
  ~Client();

  // Call once a frame: receives, moves the display time on, and sends.
  void update(std::chrono::steady_clock::time_point now);
  // With ClientOptions::send, queues a datagram from the server for the next update().
  void receive(std::span<const std::uint8_t> datagram);
  // Tells the server, and does not reconnect.
  void close();

  ConnectionState state() const;
  // Why the connection ended, or the last one did if it is reconnecting.
  const std::optional<Error>& close_reason() const;
  ClientStats stats() const;

  // The room time being displayed, in seconds. A Raycast's `drawn_at` tests against this frame.
  double time() const;
  int tick_rate() const;             // 0 until connected.
  std::int64_t newest_tick() const;  // The latest that the server is known to have reached.

  std::span<const Character> characters() const;
  std::optional<Character> find(std::string_view name) const;

  // What the last update() released. Each event of a character in sight comes once and in order.
  std::span<const Event> events() const;
  std::span<const Reply> replies() const;

  // Queues a command for the next update(); on a character that this viewer owns, whatever an owner
  // may send shows at once. It fails only for what can be told here; otherwise a Reply follows. A
  // Play of a track that is playing is not sent, and gives 0. A Load may name a file.
  Result<CommandId> send(Command command);
  // For a controller. Gives the id of the first command; the others count on from it.
  Result<CommandId> send(Batch batch);

  // Plays a track that only this client sees, on a character whose clips it evaluates: its own, or
  // any in hybrid mode. Stop and Adjust on that track stay local too.
  Status play_local(const Play& play);

  // Shows a play on an owned character at once, and sends nothing. The game's server confirms it
  // with a Play of the same `key`. If none comes within a second, it blends out.
  Status predict(const Play& play);

  // Draws a character at a root that the game works out for itself, until it is given nothing.
  // Nothing is sent, and the scale is ignored.
  Status set_local_root(std::string_view character, const std::optional<WorldTransform>& root);

  // Streams joints of an owned character over its clips, as for VR or capture. Call it each frame;
  // they fade back when it stops. What a JointPose leaves out is taken from the rest pose. While
  // the server is refusing them, this gives its reason.
  Status stream_pose(std::string_view character, std::span<const JointPose> joints);

  void set_mode(Mode mode);
  // As in ClientOptions.
  Status set_quality(double tolerance, std::uint32_t budget);

  // These need a connection. Each query gets one Answer, in order, from a later update().
  Result<QueryId> ask_clips(std::string_view rig);  // Those that fit it.
  Result<QueryId> ask_snapshot(std::string_view character,
                               const Rewind& rewind = {});  // A controller's.
  std::span<const Answer> answers() const;

  // For a controller: all the room's events as soon as they arrive, with root motion and who joins
  // and leaves. On each connection it starts with a kViewerJoined for everyone who is there.
  Status follow_feed(bool follows = true);
  std::span<const Event> feed() const;

 private:
  class Impl;
  explicit Client(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire
