// Reads a source's frames, as the page does.
#pragma once

#include <cstring>
#include <nlohmann/json.hpp>
#include <string>

#include "tools/view/source.h"

namespace posewire::view {

struct Shown {
  nlohmann::json state;
  std::string poses;

  template <typename Plain>
  Plain at(std::size_t offset) const {
    Plain value{};
    std::memcpy(&value, poses.substr(offset, sizeof value).data(), sizeof value);
    return value;
  }

  // These are of the first pose.
  std::uint32_t shape_count() const { return at<std::uint32_t>(8); }
  std::uint32_t target_count() const { return at<std::uint32_t>(12); }
  Vec3 joint(std::size_t index) const { return at<Vec3>(40 + index * sizeof(Vec3)); }
};

inline Shown show(Source& source, const Query& query, Instant now, std::string_view version = "") {
  Frame frame;
  source.show(query, now, frame);
  const Shown whole{{}, frame.finish(version)};
  const auto length = whole.at<std::uint32_t>(0);
  return {nlohmann::json::parse(whole.poses.substr(sizeof length, length)),
          whole.poses.substr(sizeof length + length)};
}

}  // namespace posewire::view
