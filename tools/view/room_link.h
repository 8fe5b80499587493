#pragma once

#include <posewire/token.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "client_sdk/core/link/secure_connection.h"
#include "tools/view/impaired_link.h"

namespace posewire::view {

// A connection to a room, which is made again whenever it is lost. It is what a Client is, made of
// the same parts, since a game can neither choose the moment that is shown nor look into a clip.
class RoomLink {
 public:
  using IssueToken = std::function<Result<Token>()>;
  using Replied = std::function<void(const Status&)>;
  // The bytes are the answer as it came.
  using Answered = std::function<void(const Answer&, ByteView)>;

  RoomLink(net::UdpSocket socket, const net::Address& server, IssueToken issue,
           const wire::Preferences& preferences);
  RoomLink(const RoomLink&) = delete;
  RoomLink& operator=(const RoomLink&) = delete;
  ~RoomLink();

  // With a `display`, which never goes back, it shows that moment and not its own clock's.
  void update(Instant now, std::optional<RoomTime> display = std::nullopt);
  // Until the next update.
  void disconnect();

  bool is_connected() const;
  const std::optional<Error>& close_reason() const { return close_reason_; }
  ImpairedLink& path() { return path_; }
  const ImpairedLink& path() const { return path_; }
  ClientStats stats() const { return secure_ ? secure_->stats() : ClientStats(); }
  Mode mode() const { return preferences_.mode; }
  void set_mode(Mode mode);

  // The moment on display, and about what the server's clock reads now.
  RoomTime time() const;
  std::optional<double> server_time() const;
  // These are valid until the next update.
  std::span<const Character> characters() const;
  sdk::RemoteCharacter* find(std::string_view name) const;  // Null unless it is shown.
  std::span<const Event> events() const { return inbox_.events.events(); }

  // Each calls back once: at once if it is not connected, and otherwise from an update. The reply
  // to a batch is that to its last command.
  void send(Command command, Replied replied);
  void send(Batch batch, Replied replied);
  void ask(wire::Query::Kind kind, std::string subject, Answered answered);

 private:
  void connect();
  void await(const Result<CommandId>& sent, Replied replied);
  void call_back();

  ImpairedLink path_;
  IssueToken issue_;
  wire::Preferences preferences_;
  sdk::Inbox inbox_;
  std::unique_ptr<sdk::SecureConnection> secure_;
  std::optional<Error> close_reason_;
  Instant next_attempt_;
  std::map<CommandId, Replied> unreplied_;
  std::map<QueryId, Answered> unanswered_;
  std::map<QueryId, Bytes> answer_bytes_;
};

}  // namespace posewire::view
