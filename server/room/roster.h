#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.h"

namespace posewire::room {

// The names of a room's viewers: who is there, who has left and when, and who is awaited.
class Roster {
 public:
  bool is_present(std::string_view name) const { return present_.contains(name); }
  void joined(const std::string& name);
  void left(const std::string& name, Tick tick);
  // The game has spoken of it, so if it has left it counts as having left just now.
  // After a restore that goes for anyone absent, since nobody knows who had been there.
  void mentioned(const std::string& name, Tick tick);
  void restored(Tick tick) { restored_at_ = tick; }

  void expect(const std::string& name, Tick deadline);
  std::vector<std::string> take_overdue(Tick tick);

  // Those that left before the tick, apart from the last `keep` to leave.
  std::set<std::string, std::less<>> take_forgotten(Tick before, std::size_t keep);

 private:
  std::optional<Tick> restored_at_;
  std::set<std::string, std::less<>> present_;
  std::map<std::string, Tick, std::less<>> left_at_;
  std::map<std::string, Tick, std::less<>> deadlines_;
};

}  // namespace posewire::room
