// One answer to the page's request for a frame. page/frame.ts reads it.
//
// It is little-endian: the u32 length of a JSON object, that object padded to four bytes, and then
// any number of poses. Each pose is:
//
//   u32 character, u16 flags, u16 count of looks, f64 x y z of the root
//   for each joint, f32 x y z from the root; then for each, i16 x y z w of its rotation
//   if it is scaled, for each joint, f32 x y z of its scale
//   for each look, f32 joint and f32 of each of Look::values
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "server/content/json/dump.h"
#include "tools/view/model.h"

namespace posewire::view {

struct Posed {
  Position root;
  std::span<const WorldTransform> joints;
  std::span<const float> properties;
};

// Names, models and what it is about must outlive it.
class Frame {
 public:
  // What seldom changes.
  void set_about(const json::Json& about) { about_ = &about; }
  // What often does.
  json::Json& state() { return state_; }

  void add_character(std::string_view name, const Model& model, const Posed& posed);
  // Of the character that was added last.
  void add_ghost(const Posed& posed);

  // The catalog (about, rigs and names) is left out if the page has the one of that version.
  std::string finish(std::string_view known_version) const;

 private:
  struct Member {
    std::string_view name;
    const Model* model = nullptr;
  };

  void add_pose(const Posed& posed, std::uint16_t flags);
  std::string version() const;
  json::Json catalog() const;

  const json::Json* about_ = nullptr;
  json::Json state_ = json::Json::object();
  std::vector<Member> cast_;
  std::string poses_;
};

}  // namespace posewire::view
