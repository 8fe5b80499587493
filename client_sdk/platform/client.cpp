#include <posewire/client.h>

#include <future>
#include <utility>

#include "client_sdk/core/link/secure_connection.h"
#include "client_sdk/platform/disk_storage.h"
#include "client_sdk/platform/transport.h"
#include "common/base/error.h"

namespace posewire {

// Joins a connection to a transport, and replaces both when the connection is lost.
class Client::Impl {
 public:
  explicit Impl(ClientOptions options)
      : options_(std::move(options)), storage_(options_.cache_folder) {}

  Status connect(ByteView token, const wire::Preferences& preferences) {
    sdk::Connection::Setup setup{.preferences = preferences, .storage = &storage_};
    if (options_.bake_on_threads.value_or(!options_.send))
      setup.launch = [](auto job) { return std::async(std::move(job)); };
    return open(token, setup);
  }

  Status open(ByteView token, const sdk::Connection::Setup& setup) {
    Result<net::SecureClient> secure = net::SecureClient::create(token);
    if (!secure) return secure.error();
    auto transport = sdk::Transport::open(secure->servers(), options_);
    if (!transport) return transport.error();
    if (link_ && connection().welcome()) ++earlier_connections_;
    link_ = std::make_unique<sdk::SecureConnection>(*std::move(secure), setup, inbox_, **transport);
    transport_ = *std::move(transport);
    return {};
  }

  void update(Instant now) {
    inbox_.clear();
    if (connection().ended()) reconnect(now);
    if (connection().ended()) return;
    // Bounded, so that a flood cannot hold the game's frame for ever.
    constexpr int kMostDatagrams = 16384;
    for (int count = 0; count < kMostDatagrams; ++count) {
      const auto datagram = transport_->receive();
      if (!datagram) break;
      link_->receive(datagram->from, datagram->bytes, now);
    }
    link_->update(now);
    if (connection().welcome()) close_reason_.reset();
    if (connection().ended()) close_reason_ = connection().ended();
  }

  void close() {
    options_.fresh_token = nullptr;
    link_->close();
    close_reason_ = connection().ended();
  }

  ConnectionState state() const {
    if (connection().ended())
      return options_.fresh_token ? ConnectionState::kConnecting : ConnectionState::kClosed;
    return connection().welcome() ? ConnectionState::kConnected : ConnectionState::kConnecting;
  }

  ClientStats stats() const {
    ClientStats stats = link_->stats();
    stats.connections = earlier_connections_ + (connection().welcome() ? 1 : 0);
    return stats;
  }

  template <typename Commands>
  Result<CommandId> send(Commands commands) {
    if (connection().ended())
      return make_error(ErrorCode::kUnavailable, "the client is not connected");
    return connection().commander().send(std::move(commands));
  }

  sdk::Connection& connection() const { return link_->connection(); }
  sdk::Transport& transport() const { return *transport_; }
  const sdk::Inbox& inbox() const { return inbox_; }
  const std::optional<Error>& close_reason() const { return close_reason_; }

 private:
  void reconnect(Instant now) {
    if (!options_.fresh_token || now < next_attempt_) return;
    next_attempt_ = now + std::chrono::seconds(1);
    if (const auto token = options_.fresh_token()) {
      if (const Status opened = open(*token, connection().successor()); !opened)
        close_reason_ = opened.error();
    }
  }

  ClientOptions options_;
  sdk::DiskStorage storage_;
  sdk::Inbox inbox_;
  std::unique_ptr<sdk::Transport> transport_;
  std::unique_ptr<sdk::SecureConnection> link_;
  std::optional<Error> close_reason_;
  Instant next_attempt_ = Instant::min();
  std::uint32_t earlier_connections_ = 0;
};

Result<Client> Client::connect(std::span<const std::uint8_t> token, ClientOptions options) {
  const wire::Preferences preferences{options.mode, options.tolerance, options.budget,
                                      options.motion_tolerance};
  if (const Status valid = wire::check(preferences); !valid) return valid.error();
  auto impl = std::make_unique<Impl>(std::move(options));
  if (const Status opened = impl->connect(token, preferences); !opened) return opened.error();
  return Client(std::move(impl));
}

Client::Client(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Client::Client(Client&& other) noexcept = default;

Client& Client::operator=(Client&& other) noexcept {
  std::swap(impl_, other.impl_);  // The connection that this had closes with `other`.
  return *this;
}

Client::~Client() {
  if (impl_) impl_->close();
}

void Client::update(std::chrono::steady_clock::time_point now) {
  impl_->update(now);
}
void Client::receive(std::span<const std::uint8_t> datagram) {
  impl_->transport().deliver(datagram);
}
void Client::close() {
  impl_->close();
}
ConnectionState Client::state() const {
  return impl_->state();
}
const std::optional<Error>& Client::close_reason() const {
  return impl_->close_reason();
}
ClientStats Client::stats() const {
  return impl_->stats();
}

double Client::time() const {
  const playout::PlayoutClock* clock = impl_->connection().clock();
  return clock != nullptr ? to_seconds(clock->time()) : 0;
}

int Client::tick_rate() const {
  const std::optional<wire::Welcome>& welcome = impl_->connection().welcome();
  return welcome ? welcome->tick_rate : 0;
}

std::int64_t Client::newest_tick() const {
  return impl_->connection().newest_tick();
}

std::span<const Character> Client::characters() const {
  const sdk::Replica* replica = impl_->connection().replica();
  return replica != nullptr ? replica->shown() : std::span<const Character>();
}

std::optional<Character> Client::find(std::string_view name) const {
  const sdk::Replica* replica = impl_->connection().replica();
  sdk::RemoteCharacter* character = replica != nullptr ? replica->find_shown(name) : nullptr;
  return character != nullptr ? std::optional(Character(*character)) : std::nullopt;
}

std::span<const Event> Client::events() const {
  return impl_->inbox().events.events();
}
std::span<const Reply> Client::replies() const {
  return impl_->inbox().replies;
}

Result<CommandId> Client::send(Command command) {
  return impl_->send(std::move(command));
}
Result<CommandId> Client::send(Batch batch) {
  return impl_->send(std::move(batch));
}
Status Client::play_local(const Play& play) {
  return impl_->connection().commander().play_local(play);
}

Status Client::predict(const Play& play) {
  return impl_->connection().commander().predict(play);
}

Status Client::set_local_root(std::string_view character,
                              const std::optional<WorldTransform>& root) {
  return impl_->connection().set_local_root(character, root);
}

Status Client::stream_pose(std::string_view character, std::span<const JointPose> joints) {
  return impl_->connection().stream_pose(character, joints);
}

void Client::set_mode(Mode mode) {
  impl_->connection().set_mode(mode);
}

Status Client::set_quality(double tolerance, std::uint32_t budget) {
  return impl_->connection().set_quality(tolerance, budget);
}

Result<QueryId> Client::ask_clips(std::string_view rig) {
  return impl_->connection().ask({.kind = wire::Query::Kind::kClips, .subject = std::string(rig)});
}

Result<QueryId> Client::ask_snapshot(std::string_view character, const Rewind& rewind) {
  return impl_->connection().ask({0, wire::Query::Kind::kSnapshot, std::string(character),
                                  rewind.time, std::string(rewind.viewer), rewind.drawn_at,
                                  rewind.clips_only});
}

std::span<const Answer> Client::answers() const {
  return impl_->inbox().answers;
}

Status Client::follow_feed(bool follows) {
  return impl_->connection().follow_feed(follows);
}

std::span<const Event> Client::feed() const {
  return impl_->inbox().feed.events();
}

}  // namespace posewire
