#pragma once

#include <posewire.h>
#include <posewire/client.h>

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace posewire::c {

// Gives each character in sight a handle that outlives the frame, and knows when one is stale.
class Handles {
 public:
  // Call whenever those in sight may have changed. It allocates only for newcomers.
  void refresh(std::span<const Character> shown);

  std::optional<Character> find(pw_character handle) const;
  // The character must be in sight.
  pw_character handle_of(const Character& character) const { return by_id_.at(character.id()); }

 private:
  struct Slot {
    std::uint32_t generation = 0;  // 0 while it is free.
    std::uint64_t id = 0;
    std::optional<Character> character;
  };

  pw_character take_slot(std::uint64_t id);

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> free_;
  std::unordered_map<std::uint64_t, pw_character> by_id_;
};

}  // namespace posewire::c
