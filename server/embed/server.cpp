#include <posewire/server.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "common/net/secure/connect_token.h"
#include "common/state/event_buffer.h"
#include "server/content/formats/import.h"
#include "server/content/packs.h"
#include "server/content/recording/file_recorder.h"
#include "server/embed/routes.h"
#include "server/host/secure_host.h"
#include "server/room/saved_state.h"

namespace posewire {
namespace {

// A host never opens a path for a batch, so the file becomes the data that it would be saved as.
Status read_file_of(Command& command) {
  if (auto* solid = std::get_if<SetSolid>(&command); solid != nullptr && !solid->path.empty()) {
    if (Status valid = check_command(command); !valid) return valid;
    const Result<physics::TriangleMesh> mesh = formats::import_mesh_file(solid->path);
    if (!mesh) return mesh.error();
    *solid = {.name = solid->name, .data = encode(*mesh)};
  }
  auto* load = std::get_if<Load>(&command);
  if (load == nullptr || load->path.empty()) return {};
  if (Status valid = check_command(command); !valid) return valid;
  const Result<formats::Imported> imported = formats::import_file(
      load->path, {load->name, load->scale, load->skip_frames, load->bare_poses_are_placeholders});
  if (!imported) return imported.error();
  *load = {.name = imported->bundle.name,
           .data = wire::encode(imported->bundle),
           .version = load->version};
  return {};
}

room::ParallelFor lent_threads(const ServerOptions& options) {
  return {options.parallel_for, options.parallel_for ? options.room.threads : 1};
}

Status check_room_name(std::string_view name) {
  if (name.size() <= net::kTokenNameBytes) return check_name("room", name);
  return make_error(ErrorCode::kLimit, "the room name {} is over a token's limit of {} bytes",
                    quote(name), net::kTokenNameBytes);
}

}  // namespace

class Server::Impl {
 public:
  Impl(ServerOptions options, embed::Routes routes)
      : routes_(std::move(routes)),
        key_(options.key ? *options.key : generate_key()),
        room_name_(std::move(options.room_name)),
        address_(routes_.advertised().to_string()),
        secure_({.host = {.options = options.room, .parallel_for = lent_threads(options)},
                 .room = room_name_,
                 .key = key_,
                 .addresses = {routes_.advertised()},
                 .started = net::unix_now()},
                routes_) {
    room().set_veto(std::move(options.veto));
  }

  host::RoomHost& host() { return secure_.host(); }
  room::Room& room() { return host().room(); }
  std::span<const Event> events() const { return events_.events(); }
  const std::string& address() const { return address_; }

  void submit(Batch batch, std::function<void(const BatchResult&)> done) {
    // The host answers in mid-tick, when the room may not be touched.
    host().submit(std::move(batch), [this, done = std::move(done)](const BatchResult& result) {
      if (done) answers_.emplace_back([done, result] { done(result); });
    });
  }

  void tick(Instant now) {
    poll(now);
    events_.clear();
    secure_.tick(now_, net::unix_now(), [this](const room::Room& finished) {
      finished.state().for_each_event(track_events_,
                                      [this](const Event& event) { events_.add(event); });
      if (recorder_) recorder_->capture(finished.state());
    });
    // Those that these calls add wait for the next tick.
    for (std::size_t due = answers_.size(); due > 0; --due) {
      const std::function<void()> answer = std::move(answers_.front());
      answers_.pop_front();
      answer();
    }
  }

  void poll(Instant now) {
    now_ = std::max(now_, now);
    // Bounded, so that a flood cannot hold the game's frame for ever.
    constexpr int kMostDatagrams = 65536;
    for (int count = 0; count < kMostDatagrams; ++count) {
      const auto datagram = routes_.receive_from_socket();
      if (!datagram) break;
      secure_.receive(datagram->from, datagram->bytes, now_, net::unix_now());
    }
  }

  void receive(PeerId peer, ByteView datagram, Instant now) {
    if (!routes_.has_peers()) return;
    now_ = std::max(now_, now);
    secure_.receive(embed::Routes::address_of(peer), datagram, now_, net::unix_now());
  }

  Result<Token> issue_token(std::string_view viewer, Role role) const {
    if (!routes_.has_any()) {
      return make_error(ErrorCode::kUnavailable,
                        "no viewer can reach this server; create it with `listen` or `send`");
    }
    return posewire::issue_token(key_, {address_, room_name_, std::string(viewer), role});
  }

  Status start_recording(const std::string& path) {
    if (is_recording()) return Error{ErrorCode::kConflict, "the room is being recorded already"};
    if (recorder_ && !recorder_->progress().closed)
      return Error{ErrorCode::kConflict, "the last recording is still being written"};
    auto created = recording::FileRecorder::create(path);
    if (!created) return created.error();
    recorder_ = *std::move(created);
    return {};
  }

  bool is_recording() const { return recorder_ && recorder_->progress().recording; }
  Status stop_recording() { return recorder_ ? std::exchange(recorder_, {})->finish() : Status(); }

  void close() { host().close_all({ErrorCode::kUnavailable, "the room has closed"}, now_); }

 private:
  embed::Routes routes_;
  Key key_;
  std::string room_name_;
  std::string address_;
  host::SecureHost secure_;
  Instant now_ = Instant::min();
  state::EventBuffer events_;
  std::vector<state::TrackEvent> track_events_;
  std::deque<std::function<void()>> answers_;
  std::unique_ptr<recording::FileRecorder> recorder_;
};

Result<Server> Server::create(ServerOptions options) {
  if (const Status valid = room::check(options.room); !valid) return valid.error();
  if (const Status named = check_room_name(options.room_name); !named) return named.error();
  Result<embed::Routes> routes = embed::Routes::open(options);
  if (!routes) return routes.error();
  return Server(std::make_unique<Impl>(std::move(options), *std::move(routes)));
}

Server::Server(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Server::Server(Server&& other) noexcept = default;

Server& Server::operator=(Server&& other) noexcept {
  std::swap(impl_, other.impl_);  // The room that this had closes with `other`.
  return *this;
}

Server::~Server() {
  if (impl_) impl_->close();
}

Status Server::apply(const Command& command) {
  if (std::holds_alternative<Raycast>(command)) {
    return invalid("raycast: apply() cannot give its answer; call raycast()");
  }
  return content::apply(impl_->room(), command);
}

const std::string& Server::warning() const {
  return impl_->room().warning();
}

Status Server::submit(Batch batch, std::function<void(const BatchResult&)> done) {
  for (std::size_t index = 0; index < batch.commands.size(); ++index) {
    const Status read = read_file_of(batch.commands[index]);
    if (read) continue;
    return located(fmt::format("commands[{}]: {}", index, name_of(batch.commands[index])),
                   read.error());
  }
  impl_->submit(std::move(batch), std::move(done));
  return {};
}

void Server::tick(Clock::time_point now) {
  impl_->tick(now);
}
std::int64_t Server::next_tick() const {
  return impl_->room().tick();
}
double Server::time() const {
  return to_seconds(impl_->room().past_time(std::nullopt));
}
std::span<const Event> Server::events() const {
  return impl_->events();
}

std::span<const Event> Server::viewer_events() const {
  return impl_->host().feed().viewer_events();
}

namespace {

Result<anim::RootStep> last_root_step(const room::Room& room, std::string_view character) {
  const Result<const room::Character*> found = room.require(character);
  if (!found) return found.error();
  const Tick last = room.tick() - 1;
  return (*found)->timeline().root_motion(room.rate().time_of(last - 1), room.rate().time_of(last),
                                          (*found)->spawn().ties);
}

}  // namespace

Result<Vec3> Server::root_motion(std::string_view character) const {
  const Result<anim::RootStep> step = last_root_step(impl_->room(), character);
  if (!step) return step.error();
  return to_plain(glm::vec3(step->travel));
}

Result<float> Server::root_turn(std::string_view character) const {
  const Result<anim::RootStep> step = last_root_step(impl_->room(), character);
  if (!step) return step.error();
  return static_cast<float>(step->turn);
}

Result<Snapshot> Server::snapshot(std::string_view character, const Rewind& rewind) const {
  Snapshot result;
  if (const Status taken = snapshot(character, rewind, result); !taken) return taken.error();
  return result;
}

Status Server::snapshot(std::string_view character, const Rewind& rewind, Snapshot& out) const {
  return impl_->host().snapshot(character, rewind, out);
}

Outcome Server::raycast(const Raycast& ray) const {
  return impl_->host().raycast(ray);
}

Outcome Server::sweep(const Sweep& sweep) const {
  return impl_->host().sweep(sweep);
}

std::vector<std::string_view> Server::characters() const {
  std::vector<std::string_view> names;
  for (const auto& character : impl_->room().characters()) {
    if (!character->despawned()) names.emplace_back(character->name());
  }
  return names;
}

std::vector<Command> Server::saved_state() const {
  return room::saved_state(impl_->room());
}

Status Server::start_recording(const std::string& path) {
  return impl_->start_recording(path);
}
bool Server::is_recording() const {
  return impl_->is_recording();
}
Status Server::stop_recording() {
  return impl_->stop_recording();
}

Result<Token> Server::issue_token(std::string_view viewer, Role role) const {
  return impl_->issue_token(viewer, role);
}
const std::string& Server::address() const {
  return impl_->address();
}

std::vector<ViewerInfo> Server::viewers() const {
  std::vector<ViewerInfo> viewers;
  impl_->host().for_each_viewer([&](const replication::Viewer& viewer) {
    viewers.push_back({std::string(viewer.sender().name), viewer.sender().role,
                       to_seconds(viewer.channel().path().rtt)});
  });
  return viewers;
}

void Server::receive(PeerId peer, std::span<const std::uint8_t> datagram, Clock::time_point now) {
  impl_->receive(peer, datagram, now);
}
void Server::poll(Clock::time_point now) {
  impl_->poll(now);
}

}  // namespace posewire
