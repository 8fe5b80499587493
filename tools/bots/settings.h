#pragma once

#include <posewire/token.h>

#include <fmt/format.h>
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "common/base/limits.h"

namespace posewire::bots {

// What a run is asked to do. Times are seconds, and lengths metres.
struct Settings {
  static constexpr std::size_t kMostCharacters = 4096;
  static constexpr std::size_t kMostClients = limits::kViewers - 1;  // One more is the controller.

  std::string server;  // As an address, not a host's name.
  Key key{};
  std::string room = "default";
  int timeout = 5;  // The silence that ends a connection.

  // The room's own, which the truth has to share.
  double gravity = 9.81;
  std::optional<double> ground;

  std::size_t clients = 8;
  std::size_t decoding = kMostClients;  // Any clients past this many only acknowledge.
  Mode mode = Mode::kJoints;
  double tolerance = 0.001;
  double motion_tolerance = 0.01;
  std::uint32_t budget = 262144;

  std::size_t characters = 8;
  double seconds = 10;
  std::uint32_t seed = 1;
  bool physics = false;
  bool churn = false;
  bool analog = false;

  double max_error = 0.03;  // At the 99th percentile.

  // Begins every name that the run makes up, so that it can share a room with others.
  std::string run_name;

  std::string viewer_name(std::size_t number) const {
    return fmt::format("{}-viewer-{}", run_name, number);
  }
  // Of the assets that the run makes for itself: churn's clip, or the analog players' blends.
  std::string own_assets_name() const { return run_name + "-live"; }
  // The first so many characters are each played by the viewer of the same number.
  std::size_t owners() const { return analog ? std::min({clients, decoding, characters}) : 0; }

  // Fails only for an address, room or name that no token can hold.
  Result<Token> token_for(const std::string& viewer, Role role) const {
    return issue_token(
        key, {.server = server, .room = room, .name = viewer, .role = role, .timeout = timeout});
  }
};

}  // namespace posewire::bots
