#include "server/room/batch_log.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/protocol/records.h"

namespace posewire::room {
namespace {

constexpr std::size_t kMostKeys = 65536;

}  // namespace

CompactResult::CompactResult(const BatchResult& result)
    : tick(result.tick), commands(result.outcomes.size()) {
  for (std::uint32_t index = 0; index < commands; ++index) {
    const Outcome& outcome = result.outcomes[index];
    if (outcome.refusal || outcome.hit || !outcome.warning.empty() || !outcome.strikes.empty())
      notable.emplace_back(index, outcome);
  }
}

BatchResult CompactResult::expand() const {
  BatchResult result{tick, std::vector<Outcome>(commands)};
  for (const auto& [index, outcome] : notable) result.outcomes[index] = outcome;
  return result;
}

CompactResult* BatchLog::find(std::string_view key) {
  const auto found = answers_.find(key);
  return found == answers_.end() ? nullptr : &found->second;
}

void BatchLog::add(const std::string& key, CompactResult result) {
  if (!answers_.emplace(key, std::move(result)).second) return;
  order_.push_back(key);
  if (order_.size() <= kMostKeys) return;
  answers_.erase(order_.front());
  order_.pop_front();
}

Bytes BatchLog::save() const {
  std::vector<wire::KeptAnswer> kept;
  kept.reserve(order_.size());
  for (const std::string& key : order_) {
    const CompactResult& result = answers_.at(key);
    kept.push_back({key, result.commands, {.tick = result.tick, .outcomes = result.notable}});
  }
  return wire::encode_kept_answers(kept);
}

Status BatchLog::recall(ByteView saved) {
  // As many as the values that one request over HTTP may hold.
  constexpr std::size_t kMostCommands = 1 << 23;
  const auto is_sound = [](const wire::KeptAnswer& answer) {
    return !answer.key.empty() && answer.commands <= kMostCommands &&
           std::ranges::all_of(answer.reply.outcomes,
                               [&](const auto& entry) { return entry.first < answer.commands; });
  };
  std::optional<std::vector<wire::KeptAnswer>> kept = wire::decode_kept_answers(saved);
  if (!kept || !std::ranges::all_of(*kept, is_sound))
    return invalid("the answers are not those of a saved state");
  for (wire::KeptAnswer& answer : *kept) {
    CompactResult result;
    result.tick = answer.reply.tick;
    result.commands = answer.commands;
    result.notable = std::move(answer.reply.outcomes);
    add(answer.key, std::move(result));
  }
  return {};
}

}  // namespace posewire::room
