// One room inside a game's own server. docs/embedding.md is the guide.
//
// A Server belongs to one thread at a time, and starts none except to write a recording, or
// as RoomOptions::threads asks. Different ones share nothing. Text that it lends is valid until its
// next apply() or tick(). Nothing here waits for the network.
#pragma once

#include <posewire/commands.h>
#include <posewire/events.h>
#include <posewire/queries.h>
#include <posewire/result.h>
#include <posewire/room_options.h>
#include <posewire/token.h>
#include <posewire/types.h>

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

// The game's own number for the other end of one of its connections.
using PeerId = std::uint64_t;

// With neither `listen` nor `send` there are no viewers, and no socket. With both, viewers may come
// either way.
struct ServerOptions {
  RoomOptions room;

  // HOST:PORT for a UDP socket of its own. Port 0 takes any free one.
  std::string listen;
  // Carries a datagram of at most 1,225 bytes to a peer, whose own come in through receive(). It
  // must not call the Server, and what it uses must outlive the Server.
  std::function<void(PeerId peer, std::span<const std::uint8_t> datagram)> send;

  // What tokens must name. The defaults serve a game that gets them all from issue_token().
  std::optional<Key> key;  // A random one by default.
  std::string room_name = "default";
  std::string address;  // IP:PORT; the socket's by default, so needed if that is a wildcard.

  // Sees each command of an owner or a viewer that the room would take, and refuses it by returning
  // an error, which becomes the reply. Each sample of a live pose comes as a SetPose. It may call
  // apply() and anything that is const.
  std::function<Status(std::string_view viewer, const Command& command)> veto;

  // Lends the game's threads to a tick, in place of the room's own. It covers 0 up to `count` with
  // calls of `job`, and returns when all have. `worker` is below `room.threads`, and differs
  // between calls that run at once. `job` does not throw, and never calls `send` or `veto`.
  using Job = std::function<void(std::size_t begin, std::size_t end, std::size_t worker)>;
  std::function<void(std::size_t count, const Job& job)> parallel_for;
};

struct ViewerInfo {
  std::string name;
  Role role = Role::kViewer;
  double round_trip = 0;  // Seconds.
};

class Server {
 public:
  using Clock = std::chrono::steady_clock;

  static Result<Server> create(ServerOptions options = {});

  Server(Server&& other) noexcept;
  Server& operator=(Server&& other) noexcept;
  ~Server();  // Tells its viewers.

  // Applies a command whole, or refuses it and changes nothing. It shows from the next tick. A Load
  // may name a file, and is done when this returns.
  Status apply(const Command& command);
  // Why what the last apply() did may not look as it was meant to; usually empty.
  const std::string& warning() const;
  // Keeps a batch for its tick. That tick calls `done` as its last act, so `done` may call anything
  // here but tick(). Files are read at once; if one fails, so does this, and nothing is kept.
  Status submit(Batch batch, std::function<void(const BatchResult&)> done = nullptr);

  // Runs one tick: reads the socket, applies what is due, evaluates, and sends. Call it
  // RoomOptions::tick_rate times a second. `now` only paces the network, and must not go backwards.
  void tick(Clock::time_point now = Clock::now());
  std::int64_t next_tick() const;  // From 0.
  double time() const;             // Of the last tick, in seconds on the room's clock.

  // These are of the last tick.
  std::span<const Event> events() const;
  std::span<const Event> viewer_events() const;  // Who joined, and who left.
  // How far root-motion tracks carried the character in it, in the character's own space.
  Result<Vec3> root_motion(std::string_view character) const;
  // How far those with `root_turn` turned it, in radians about +Y. Apply this after the travel.
  Result<float> root_turn(std::string_view character) const;

  // A character can be asked about once it has been through a tick.
  Result<Snapshot> snapshot(std::string_view character, const Rewind& rewind = {}) const;
  // The same, reusing the memory of `out`.
  Status snapshot(std::string_view character, const Rewind& rewind, Snapshot& out) const;
  // Gives a hit, a refusal, or for a miss neither.
  Outcome raycast(const Raycast& ray) const;
  // Gives strikes, of which there may be none, or a refusal.
  Outcome sweep(const Sweep& sweep) const;

  std::vector<std::string_view> characters() const;  // In spawn order.
  // The commands that rebuild this room in an empty one.
  std::vector<Command> saved_state() const;

  // Records from the next tick on, to a file that must not exist yet. No tick waits for the disk.
  Status start_recording(const std::string& path);
  // Turns false by itself if writing fails, say on a full disk. The room carries on.
  bool is_recording() const;
  // Waits until the file is complete, or says why it ended early. Destruction does it too.
  Status stop_recording();

  // A token that opens one connection to this room, within 30 seconds.
  Result<Token> issue_token(std::string_view viewer, Role role = Role::kViewer) const;
  const std::string& address() const;  // The one that tokens name.
  std::vector<ViewerInfo> viewers() const;

  // With ServerOptions::send, takes a datagram from a peer.
  void receive(PeerId peer, std::span<const std::uint8_t> datagram,
               Clock::time_point now = Clock::now());
  // Reads the socket. Calling it between ticks makes handshakes quicker and round trips truer.
  void poll(Clock::time_point now = Clock::now());

 private:
  class Impl;
  explicit Server(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire
