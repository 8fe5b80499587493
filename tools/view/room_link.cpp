#include "tools/view/room_link.h"

#include <utility>

namespace posewire::view {
namespace {

constexpr Duration kRetryInterval = std::chrono::seconds(1);

Error not_connected() {
  return {ErrorCode::kUnavailable, "the view is not connected to the server"};
}

}  // namespace

RoomLink::RoomLink(net::UdpSocket socket, const net::Address& server, IssueToken issue,
                   const wire::Preferences& preferences)
    : path_(std::move(socket), server), issue_(std::move(issue)), preferences_(preferences) {
  inbox_.on_answer = [this](QueryId id, ByteView bytes) {
    answer_bytes_[id].assign(bytes.begin(), bytes.end());
  };
}

RoomLink::~RoomLink() {
  if (secure_) secure_->close();
  path_.flush();
}

void RoomLink::connect() {
  const Result<Token> token = issue_();
  Result<net::SecureClient> client = token ? net::SecureClient::create(*token) : token.error();
  if (!client) {
    close_reason_ = client.error();
    return;
  }
  secure_ = std::make_unique<sdk::SecureConnection>(
      *std::move(client), sdk::Connection::Setup{preferences_}, inbox_, path_);
}

void RoomLink::update(Instant now, std::optional<RoomTime> display) {
  inbox_.events.clear();
  if (secure_ && secure_->connection().ended()) secure_.reset();
  if (!secure_ && now >= next_attempt_) {
    next_attempt_ = now + kRetryInterval;
    connect();
  }
  if (!secure_) return;
  sdk::Connection& connection = secure_->connection();
  if (display) connection.pin_display(*display);
  path_.carry(*secure_, now);
  if (connection.welcome() || connection.ended()) close_reason_ = connection.ended();
  call_back();
}

void RoomLink::disconnect() {
  if (!secure_) return;
  secure_->close();
  path_.flush();
  call_back();
  secure_.reset();
}

// A callback may send or ask again, so the inbox is emptied first.
void RoomLink::call_back() {
  const auto text = std::exchange(inbox_.text_of_answers, {});
  const auto bytes = std::exchange(answer_bytes_, {});
  for (const Reply& reply : std::exchange(inbox_.replies, {})) {
    if (const auto waiting = unreplied_.extract(reply.command))
      waiting.mapped()(reply.outcome.refusal ? Status(*reply.outcome.refusal) : Status());
  }
  for (const Answer& answer : std::exchange(inbox_.answers, {})) {
    const auto found = bytes.find(answer.query);
    if (const auto waiting = unanswered_.extract(answer.query))
      waiting.mapped()(answer, found != bytes.end() ? found->second : ByteView());
  }
}

bool RoomLink::is_connected() const {
  return secure_ && secure_->connection().welcome() && !secure_->connection().ended();
}

void RoomLink::set_mode(Mode mode) {
  preferences_.mode = mode;
  if (secure_) secure_->connection().set_mode(mode);
}

RoomTime RoomLink::time() const {
  const playout::PlayoutClock* clock = secure_ ? secure_->connection().clock() : nullptr;
  return clock != nullptr ? clock->time() : RoomTime();
}

std::optional<double> RoomLink::server_time() const {
  const playout::PlayoutClock* clock = is_connected() ? secure_->connection().clock() : nullptr;
  if (clock == nullptr || !clock->started()) return std::nullopt;
  return to_seconds(clock->time()) + secure_->stats().delay;
}

std::span<const Character> RoomLink::characters() const {
  return is_connected() ? secure_->connection().replica()->shown() : std::span<const Character>();
}

sdk::RemoteCharacter* RoomLink::find(std::string_view name) const {
  return is_connected() ? secure_->connection().replica()->find_shown(name) : nullptr;
}

// A connection would keep a command until it is made, by when the user has forgotten it.
void RoomLink::send(Command command, Replied replied) {
  await(
      is_connected() ? secure_->connection().commander().send(std::move(command)) : not_connected(),
      std::move(replied));
}

void RoomLink::send(Batch batch, Replied replied) {
  const std::size_t count = batch.commands.size();
  const Result<CommandId> first =
      is_connected() ? secure_->connection().commander().send(std::move(batch)) : not_connected();
  await(first ? Result<CommandId>(*first + count - 1) : first, std::move(replied));
}

void RoomLink::await(const Result<CommandId>& sent, Replied replied) {
  if (sent && *sent != 0)
    unreplied_.emplace(*sent, std::move(replied));
  else
    replied(sent ? Status() : sent.error());
}

void RoomLink::ask(wire::Query::Kind kind, std::string subject, Answered answered) {
  const Result<QueryId> asked =
      is_connected() ? secure_->connection().ask({.kind = kind, .subject = std::move(subject)})
                     : not_connected();
  if (asked)
    unanswered_.emplace(*asked, std::move(answered));
  else
    answered({.refusal = asked.error()}, {});
}

}  // namespace posewire::view
