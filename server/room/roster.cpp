#include "server/room/roster.h"

#include <algorithm>
#include <span>
#include <utility>

namespace posewire::room {

void Roster::joined(const std::string& name) {
  present_.insert(name);
  left_at_.erase(name);
  deadlines_.erase(name);
}

void Roster::left(const std::string& name, Tick tick) {
  present_.erase(name);
  left_at_[name] = tick;
  deadlines_.erase(name);
}

void Roster::mentioned(const std::string& name, Tick tick) {
  if (left_at_.contains(name) || (restored_at_ == tick && !is_present(name))) left_at_[name] = tick;
}

void Roster::expect(const std::string& name, Tick deadline) {
  if (!is_present(name)) deadlines_.emplace(name, deadline);
}

std::vector<std::string> Roster::take_overdue(Tick tick) {
  std::vector<std::string> names;
  for (const auto& [name, deadline] : deadlines_) {
    if (deadline <= tick) names.push_back(name);
  }
  for (const std::string& name : names) deadlines_.erase(name);
  return names;
}

std::set<std::string, std::less<>> Roster::take_forgotten(Tick before, std::size_t keep) {
  if (left_at_.size() <= keep) return {};
  std::vector<std::pair<Tick, std::string_view>> in_order;
  in_order.reserve(left_at_.size());
  for (const auto& [name, tick] : left_at_) in_order.emplace_back(tick, name);
  std::ranges::sort(in_order);
  std::set<std::string, std::less<>> names;
  for (const auto& [tick, name] : std::span(in_order).first(in_order.size() - keep)) {
    if (tick < before) names.emplace(name);
  }
  for (const std::string& name : names) left_at_.erase(name);
  return names;
}

}  // namespace posewire::room
