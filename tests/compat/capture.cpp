#include "tests/compat/capture.h"

#include <fmt/format.h>

#include <sstream>

#include "server/content/json/batch_json.h"
#include "server/host/snapshot_taker.h"
#include "tests/compat/transcript.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

constexpr net::ConnectionId kConnection = 1;
// The display is pinned this far behind the room, so that the playout clock can be tuned without
// changing what a capture shows. It is enough for the captures' delay, jitter and losses.
constexpr Duration kDisplayLag = std::chrono::milliseconds(250);

Batch batch_of(const Step& step) {
  return test::require(json::parse_batch(bytes_of(step.argument)));
}

[[noreturn]] void refuse(const Step& step) {
  throw std::runtime_error("unknown step: " + step.line());
}

}  // namespace

Step Step::parse(const std::string& line) {
  Step step;
  std::istringstream text(line);
  text >> step.microseconds >> step.end >> step.action >> std::ws;
  std::getline(text, step.argument);
  return step;
}

std::string Step::line() const {
  return fmt::format("{} {} {}{}{}", microseconds, end, action, argument.empty() ? "" : " ",
                     argument);
}

ServerEnd::ServerEnd(Bytes bundle, SendPayload send)
    : bundle_(std::move(bundle)),
      send_(std::move(send)),
      host_({.options = {.ground = 0}}, *this) {}

std::size_t ServerEnd::send(net::ConnectionId /*connection*/, ByteView payload, Instant now) {
  send_(payload, now);
  return payload.size();
}

void ServerEnd::close(net::ConnectionId /*connection*/, const Error& reason) {
  const host::HostCounters& counters = host_.counters();
  transcript_.push_back("closed: " + reason.message);
  transcript_.push_back(fmt::format("payloads dropped {} commands applied {}",
                                    counters.payloads_dropped, counters.commands_applied));
  for (std::size_t code = 0; code < counters.refusals.size(); ++code) {
    if (counters.refusals[code] == 0) continue;
    transcript_.push_back(fmt::format("refused {} with code {}", counters.refusals[code], code));
  }
}

void ServerEnd::submit(Batch batch) {
  host_.submit(std::move(batch), [](const BatchResult& result) {
    for (const Outcome& outcome : result.outcomes) {
      if (outcome.refusal) throw std::runtime_error(outcome.refusal->message);
    }
  });
}

void ServerEnd::run(const Step& step) {
  if (step.end != "server") return;
  if (step.action == "connect") {
    const Role role = step.argument == "controller" ? Role::kController : Role::kOwner;
    host_.connect(kConnection, "ann", role, step.time());
  } else if (step.action == "receive") {
    host_.receive(kConnection, from_hex(step.argument), step.time());
  } else if (step.action == "submit") {
    submit(batch_of(step));
  } else if (step.action == "load") {
    submit({{Load{.name = "kit", .data = bundle_}}});
  } else if (step.action == "tick") {
    host_.tick(step.time(), [this](const auto& finished) {
      finished.state().for_each_event(
          [this](const Event& event) { transcript_.push_back(words(event)); });
    });
  } else if (step.action == "look") {
    Snapshot snapshot;
    test::require(host::SnapshotTaker().take(host_, step.argument, {}, snapshot));
    transcribe(step.argument, snapshot, transcript_);
  } else if (step.action == "close") {
    host_.close_all({ErrorCode::kUnavailable, "the match is over"}, step.time());
  } else {
    refuse(step);
  }
}

void ClientEnd::update(Instant now) {
  connection_->pin_display(RoomTime(now.time_since_epoch() - kDisplayLag));
  connection_->advance(now);
  connection_->transmit(now, [&](ByteView payload) {
    send_(payload, now);
    return payload.size();
  });
  for (Event event : inbox_.events.events()) {
    if (connection_->ended()) event.time = 0;  // It would be the playout clock's.
    events_.push_back(words(event));
  }
  for (const Reply& reply : inbox_.replies) {
    std::string& line =
        replies_.emplace_back(fmt::format("reply to {} at tick {}", reply.command, reply.tick));
    if (const std::optional<Error>& refusal = reply.outcome.refusal) {
      line += fmt::format(" refused {} {}", static_cast<int>(refusal->code), refusal->message);
    }
    if (const std::optional<Hit>& hit = reply.outcome.hit) {
      line += fmt::format(" hit {} {} {}", hit->character, hit->joint, words(hit->distance));
    }
  }
  inbox_.clear();
}

void ClientEnd::look() {
  if (connection_->ended()) throw std::runtime_error(connection_->ended()->message);
  for (const Character& character : connection_->replica()->shown()) {
    Snapshot drawn{.time = character.time(), .root = character.root()};
    drawn.tracks.assign(character.tracks().begin(), character.tracks().end());
    for (std::size_t index = 0; index < character.joints().size(); ++index) {
      drawn.joints.push_back(
          {.name = character.joints()[index].name, .local = character.local_pose()[index]});
    }
    for (std::size_t index = 0; index < character.properties().size(); ++index) {
      const PropertyInfo& property = character.properties()[index];
      drawn.properties.push_back(
          {property.target, property.name, character.property_values()[index]});
    }
    transcribe(fmt::format("{} of {}{}", character.name(), character.rig(),
                           character.owned() ? " owned" : ""),
               drawn, poses_);
  }
}

void ClientEnd::run(const Step& step) {
  if (step.end != "client") return;
  if (step.action == "connect") {
    const Mode mode = step.argument == "hybrid" ? Mode::kHybrid : Mode::kJoints;
    connection_.emplace(sdk::Connection::Setup{.preferences = {.mode = mode}}, inbox_);
  } else if (step.action == "receive") {
    connection_.value().receive(from_hex(step.argument), step.time());
  } else if (step.action == "send") {
    for (Command& command : batch_of(step).commands) {
      test::require(connection_.value().commander().send(std::move(command)));
    }
  } else if (step.action == "stream") {
    const auto pose = std::get<SetPose>(batch_of(step).commands.at(0));
    test::require(connection_.value().stream_pose(pose.character, pose.joints));
  } else if (step.action == "update") {
    update(step.time());
  } else if (step.action == "look") {
    look();
  } else {
    refuse(step);
  }
}

Lines ClientEnd::transcript() const {
  Lines all = poses_;
  all.insert(all.end(), events_.begin(), events_.end());
  all.insert(all.end(), replies_.begin(), replies_.end());
  all.push_back(fmt::format("packets rejected {}", connection_.value().stats().packets_rejected));
  all.push_back("ended: " + connection_->ended().value_or(Error{.message = "no"}).message);
  return all;
}

}  // namespace posewire::compat
