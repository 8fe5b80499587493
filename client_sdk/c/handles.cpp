#include "client_sdk/c/handles.h"

#include <atomic>

namespace posewire::c {
namespace {

// Counted across all clients, so that one client's handle is stale to another.
std::uint32_t next_generation() {
  static std::atomic<std::uint32_t> last{0};
  std::uint32_t generation = 0;
  while (generation == 0) generation = ++last;
  return generation;
}

}  // namespace

pw_character Handles::take_slot(std::uint64_t id) {
  if (free_.empty()) {
    free_.push_back(static_cast<std::uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const pw_character handle{free_.back(), next_generation()};
  free_.pop_back();
  slots_[handle.slot] = {handle.generation, id};
  by_id_.emplace(id, handle);
  return handle;
}

void Handles::refresh(std::span<const Character> shown) {
  for (Slot& slot : slots_) slot.character.reset();
  for (const Character& character : shown) {
    const auto known = by_id_.find(character.id());
    const pw_character handle = known != by_id_.end() ? known->second : take_slot(character.id());
    slots_[handle.slot].character = character;
  }
  for (std::uint32_t index = 0; index < slots_.size(); ++index) {
    Slot& slot = slots_[index];
    if (slot.character || slot.generation == 0) continue;
    by_id_.erase(slot.id);
    slot = {};
    free_.push_back(index);
  }
}

std::optional<Character> Handles::find(pw_character handle) const {
  if (handle.slot >= slots_.size() || slots_[handle.slot].generation != handle.generation) {
    return std::nullopt;
  }
  return slots_[handle.slot].character;
}

}  // namespace posewire::c
