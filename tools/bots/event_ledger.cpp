#include "tools/bots/event_ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "common/base/text.h"

namespace posewire::bots {
namespace {

template <typename Entry>
std::span<const Entry> up_to(std::span<const Entry> entries, Tick tick) {
  return {entries.begin(),
          std::ranges::find_if(entries, [tick](const Entry& entry) { return entry.tick > tick; })};
}

}  // namespace

EventLedger::EventLedger(std::string viewer, TickRate rate, EventCounts& counts)
    : viewer_(std::move(viewer)), rate_(rate), counts_(&counts) {}

Tick EventLedger::tick_of(const Event& event) const {
  return rate_.at_or_after(RoomTime(from_seconds(event.time)));
}

EventLedger::Account& EventLedger::account_of(std::string_view character) {
  const auto found = accounts_.find(character);
  return found != accounts_.end() ? found->second : accounts_[std::string(character)];
}

void EventLedger::expect(const Event& event) {
  Account& account = account_of(event.character);
  if (event.kind == EventKind::kEntered) {
    account.spawned = tick_of(event);
  } else if (event.kind == EventKind::kLeft) {
    account.despawned = tick_of(event);
  } else {
    account.expected.push_back(entry_for(event));
  }
}

void EventLedger::receive(const Event& event) {
  if (event.kind == EventKind::kLeft) return;
  Account& account = account_of(event.character);
  const Tick tick = tick_of(event);
  account.first_heard = std::min(tick, account.first_heard.value_or(tick));
  if (event.kind == EventKind::kEntered) {
    account.entered = true;
    return;
  }
  account.received.push_back(entry_for(event));
  heard_through_ = std::max(tick, heard_through_.value_or(tick));
}

EventLedger::Entry EventLedger::entry_for(const Event& event) const {
  return {tick_of(event), event.kind, std::string(event.track), std::string(event.name),
          std::string(event.value)};
}

std::span<const EventLedger::Entry> EventLedger::due(const Account& account, Tick through) const {
  const std::span<const Entry> all = up_to<Entry>(account.expected, through);
  if (joined_ && account.spawned > joined_) return all;
  if (!account.first_heard) return {};
  return all.subspan(up_to(all, *account.first_heard - 1).size());
}

bool EventLedger::has_all_through(Tick tick) const {
  return std::ranges::all_of(accounts_, [&](const auto& named) {
    return up_to<Entry>(named.second.received, tick).size() >= due(named.second, tick).size();
  });
}

bool EventLedger::has_seen(std::string_view character) const {
  const auto found = accounts_.find(character);
  return found != accounts_.end() && found->second.entered;
}

void EventLedger::note_fault(std::string_view what, std::string_view character,
                             const Entry& entry) {
  if (!counts_->first_fault.empty()) return;
  counts_->first_fault =
      fmt::format("{} {} '{}' of track {} on {} at tick {}", viewer_, what, name_of(entry.kind),
                  quote(entry.track), quote(character), entry.tick);
}

void EventLedger::compare(std::string_view character, std::span<const Entry> expected,
                          std::span<const Entry> received) {
  std::vector<bool> arrived(expected.size());
  std::size_t furthest = 0;
  for (const Entry& entry : received) {
    // A tick may hold equal events, as when a short clip loops twice in it.
    std::size_t index = up_to(expected, entry.tick - 1).size();
    while (index < expected.size() && (arrived[index] || expected[index] != entry)) ++index;
    if (index == expected.size()) {
      const bool again = std::ranges::find(expected, entry) != expected.end();
      ++(again ? counts_->duplicated : counts_->unexpected);
      note_fault(again ? "got a second" : "got an unexpected", character, entry);
      continue;
    }
    arrived[index] = true;
    ++counts_->received;
    if (index < furthest) {
      ++counts_->out_of_order;
      note_fault("got a late", character, entry);
    }
    furthest = std::max(furthest, index);
  }
  counts_->expected += expected.size();
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (!arrived[index]) note_fault("never got", character, expected[index]);
  }
}

void EventLedger::settle_through(Tick tick) {
  const auto is_settled = [tick](const Entry& entry) { return entry.tick <= tick; };
  std::vector<Entry> received;
  for (auto& [character, account] : accounts_) {
    received.clear();
    std::ranges::copy_if(account.received, std::back_inserter(received), is_settled);
    compare(character, due(account, tick), received);
    std::erase_if(account.expected, is_settled);
    std::erase_if(account.received, is_settled);
  }
  std::erase_if(accounts_, [tick](const auto& named) {
    const Account& account = named.second;
    return account.despawned && *account.despawned <= tick && account.received.empty();
  });
}

}  // namespace posewire::bots
