#include "client_sdk/core/link/command_queue.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/base/error.h"
#include "common/commands/check_command.h"
#include "common/commands/uploads.h"

namespace posewire::sdk {
namespace {

constexpr std::size_t kMostUnanswered = 1 << 20;
// Small enough for any role's limit on a record, at the usual size of a command.
constexpr std::size_t kMostShared = 64;

}  // namespace

Status CommandQueue::check_room_for(std::size_t commands) const {
  if (commands > wire::kMaxBatchCommands) {
    return make_error(ErrorCode::kLimit, "the batch is over the limit of {} commands",
                      wire::kMaxBatchCommands);
  }
  if (unanswered_commands_ + inputs_.unanswered() + commands <= kMostUnanswered) return {};
  return make_error(ErrorCode::kRateLimited, "the client is at its limit of {} unanswered commands",
                    kMostUnanswered);
}

void CommandQueue::note_intent(const Command& command, std::string_view track) {
  focus_.note_sent(last_id_, command);
  const auto note = [&](std::string_view which, bool plays) {
    intents_[std::string(character_of(command))].push_back({last_id_, std::string(which), plays});
  };
  if (const auto* play = std::get_if<Play>(&command)) {
    if (!play->group.empty() || track.empty()) note({}, false);
    if (!track.empty()) note(track, true);
  } else if (std::holds_alternative<Stop>(command)) {
    note(track, false);
  } else if (std::holds_alternative<StopAll>(command) || std::holds_alternative<Despawn>(command)) {
    note({}, false);
  }
}

void CommandQueue::spill_inputs() {
  if (!inputs_.empty()) unsent_.push_back({.inputs = inputs_.spill()});
}

CommandQueue::Added CommandQueue::add(std::span<wire::Input> inputs, RoomTime now) {
  if (!inputs_.has_room_for(inputs)) spill_inputs();
  if (!unsent_.empty()) unsent_.back().open = false;
  ++last_id_;
  return {last_id_, inputs_.add(inputs, last_id_, now)};
}

CommandId CommandQueue::add(Command command, std::string_view track) {
  spill_inputs();
  ++last_id_;
  note_intent(command, track);
  // A file holds up its whole request, and a pose may be large.
  const bool alone = may_have_file(command) || std::holds_alternative<SetPose>(command);
  if (alone || unsent_.empty() || !unsent_.back().open)
    unsent_.push_back({.request = {last_id_}, .shared = true});
  Unsent& unsent = unsent_.back();
  unsent.request.batch.commands.push_back(std::move(command));
  unsent.open = !alone && unsent.request.batch.commands.size() < kMostShared;
  ++unanswered_[unsent.request.id];
  ++unanswered_commands_;
  return last_id_;
}

CommandId CommandQueue::add(Batch batch) {
  spill_inputs();
  const CommandId first = last_id_ + 1;
  if (batch.tick) scheduled_.insert(first);
  for (const Command& command : batch.commands) {
    ++last_id_;
    note_intent(command, {});
  }
  unanswered_[first] = batch.commands.size();
  unanswered_commands_ += batch.commands.size();
  unsent_.push_back({{first, std::move(batch)}});
  return first;
}

std::optional<bool> CommandQueue::will_play(std::string_view character,
                                            std::string_view track) const {
  const auto found = intents_.find(character);
  if (found == intents_.end()) return std::nullopt;
  for (const Intent& intent : std::views::reverse(found->second)) {
    if (intent.track.empty() || intent.track == track) return intent.plays;
  }
  return std::nullopt;
}

// Commands that only happened to share a request must not fail for each other's size.
void CommandQueue::split_first() {
  wire::Request& whole = unsent_.front().request;
  std::vector<Command>& commands = whole.batch.commands;
  const auto middle = commands.begin() + std::ssize(commands) / 2;
  wire::Request half{whole.id,
                     {{std::move_iterator(commands.begin()), std::move_iterator(middle)}}};
  commands.erase(commands.begin(), middle);
  whole.id += half.batch.commands.size();
  unanswered_[half.id] = half.batch.commands.size();
  unanswered_[whole.id] = commands.size();
  unsent_.push_front({.request = std::move(half), .shared = true});
}

bool CommandQueue::send_inputs(net::Channel& channel) {
  wire::Inputs& inputs = *unsent_.front().inputs;
  inputs.records_before = records_sent_;
  wire::InputRecord record;
  wire::encode(inputs, record.inputs);
  if (!channel.send(net::Stream::kRecords, wire::encode(record))) return false;
  ++records_sent_;
  unsent_.pop_front();
  return true;
}

// The record goes first, so that no upload is ever sent for a request that is not.
bool CommandQueue::send_first(net::Channel& channel, Role role, std::vector<Reply>& replies) {
  Unsent& unsent = unsent_.front();
  if (unsent.inputs) return send_inputs(channel);
  unsent.open = false;
  for (Command& command : unsent.request.batch.commands) {
    if (Bytes upload = take_upload(command); !upload.empty())
      unsent.uploads.push_back(std::make_shared<const Bytes>(std::move(upload)));
  }
  if (role != Role::kController) unsent.uploads.clear();  // The server will refuse without them.
  if (!unsent.record_sent) {
    const Bytes record = wire::encode(wire::ClientRecord(unsent.request));
    if (record.size() > wire::largest_record_from(role)) {
      if (unsent.shared && unsent.request.batch.commands.size() > 1) {
        split_first();
        return true;
      }
      const Error reason =
          make_error(ErrorCode::kLimit, "the request is over the limit of {} bytes",
                     wire::largest_record_from(role));
      finish(unsent.request.id, 0, {reason}, replies);
      unsent_.pop_front();
      return true;
    }
    if (!channel.send(net::Stream::kRecords, record)) return false;
    unsent.record_sent = true;
    ++records_sent_;
  }
  for (; !unsent.uploads.empty(); unsent.uploads.pop_front()) {
    if (!channel.send(net::Stream::kAssets, unsent.uploads.front())) return false;
  }
  unsent_.pop_front();
  return true;
}

void CommandQueue::flush(net::Channel& channel, Role role, std::vector<Reply>& replies) {
  while (!unsent_.empty() && send_first(channel, role, replies)) {
  }
}

ByteView CommandQueue::inputs() {
  if (inputs_.empty() || !unsent_.empty()) return {};
  inputs_.encode(records_sent_, coded_inputs_);
  return coded_inputs_;
}

void CommandQueue::finish(CommandId first, Tick tick, const Outcome& usual,
                          std::vector<Reply>& replies,
                          std::span<std::pair<std::uint32_t, Outcome>> notable) {
  const std::size_t count = unanswered_.extract(first).mapped();
  unanswered_commands_ -= count;
  scheduled_.erase(first);
  const auto start = std::ssize(replies);
  for (std::size_t index = 0; index < count; ++index)
    replies.push_back({first + index, tick, usual});
  for (auto& [index, outcome] : notable) {
    if (index < count)
      replies[static_cast<std::size_t>(start) + index].outcome = std::move(outcome);
  }
  const auto is_ours = [this](const Reply& reply) {
    return !focus_.note_reply(reply.command, reply.outcome);
  };
  replies.erase(std::remove_if(replies.begin() + start, replies.end(), is_ours), replies.end());
  for (auto& [character, intents] : intents_) {
    std::erase_if(intents, [&](const Intent& intent) { return intent.command - first < count; });
  }
  std::erase_if(intents_, [](const auto& entry) { return entry.second.empty(); });
}

Status CommandQueue::take_reply(wire::Reply reply, std::vector<Reply>& replies) {
  if (reply.of_inputs) {
    inputs_.take_reply(reply, replies);
    return {};
  }
  const auto next =
      std::ranges::find_if(unsent_, [](const Unsent& unsent) { return !unsent.inputs; });
  const bool was_sent = next == unsent_.end() || reply.request < next->request.id;
  if (!was_sent || !unanswered_.contains(reply.request))
    return invalid("a reply answers no request");
  finish(reply.request, reply.tick, {}, replies, reply.outcomes);
  return {};
}

CommandId CommandQueue::answered_through() const {
  const auto oldest = std::ranges::find_if(
      unanswered_, [this](const auto& request) { return !scheduled_.contains(request.first); });
  const CommandId none = last_id_ + 1;
  return std::min(oldest != unanswered_.end() ? oldest->first : none,
                  inputs_.oldest_unanswered().value_or(none)) -
         1;
}

void CommandQueue::fail_all(const Error& reason, std::vector<Reply>& replies) {
  unsent_.clear();
  inputs_.fail_all(reason, replies);
  while (!unanswered_.empty()) finish(unanswered_.begin()->first, 0, {reason}, replies);
}

}  // namespace posewire::sdk
