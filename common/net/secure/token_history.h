#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>

#include "common/net/socket/datagram.h"

namespace posewire::net {

// Every unexpired token that a server has seen. A token's keys are its connection's keys, and
// sequence numbers start at zero, so a second connection from one token would repeat nonces.
class TokenHistory {
 public:
  struct Id {
    std::uint64_t expires = 0;  // First, so that the map is in order of expiry.
    std::array<std::uint8_t, 16> tag{};
    auto operator<=>(const Id&) const = default;
  };

  explicit TokenHistory(std::size_t capacity) : capacity_(capacity) {}

  // Ties a new token to `from`, which alone may retry it. A full history never evicts.
  std::optional<Reject> claim(const Id& token, const Address& from) {
    if (const auto found = entries_.find(token); found != entries_.end()) {
      if (found->second != from) return Reject::kTokenUsed;
    } else if (entries_.size() >= capacity_) {
      return Reject::kHistoryFull;
    } else {
      entries_.emplace(token, from);
    }
    return std::nullopt;
  }

  // From now on the token, which was claimed and has not expired, admits nobody.
  void consume(const Id& token) { entries_.at(token).reset(); }

  // Forgets what has expired by the Unix second `now`, and returns the second through which tokens
  // must be refused. That stays past all that was forgotten, even if the clock is set back.
  std::uint64_t expire(std::uint64_t now) {
    while (!entries_.empty() && entries_.begin()->first.expires <= now) {
      forgotten_through_ = entries_.begin()->first.expires;
      entries_.erase(entries_.begin());
    }
    return std::max(now, forgotten_through_);
  }

 private:
  std::size_t capacity_;
  std::map<Id, std::optional<Address>> entries_;  // Who may use each.
  std::uint64_t forgotten_through_ = 0;
};

}  // namespace posewire::net
