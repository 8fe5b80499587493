#include "tests/compat/client_end.h"

#include <fmt/format.h>

#include <sstream>

#include "tests/compat/transcript.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

// The display is pinned this far behind the room, so that the playout clock can be tuned without
// changing what a capture shows. It is enough for the captures' delay, jitter and losses.
constexpr Duration kDisplayLag = std::chrono::milliseconds(250);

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

void Step::refuse() const {
  throw std::runtime_error("unknown step: " + line());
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
    for (Command& command : batch_of_(step).commands) {
      test::require(connection_.value().commander().send(std::move(command)));
    }
  } else if (step.action == "stream") {
    const auto pose = std::get<SetPose>(batch_of_(step).commands.at(0));
    test::require(connection_.value().stream_pose(pose.character, pose.joints));
  } else if (step.action == "update") {
    update(step.time());
  } else if (step.action == "look") {
    look();
  } else {
    step.refuse();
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

std::span<const Character> ClientEnd::characters() const {
  const sdk::Replica* replica = connection_ ? connection_->replica() : nullptr;
  return replica != nullptr ? replica->shown() : std::span<const Character>();
}

}  // namespace posewire::compat
