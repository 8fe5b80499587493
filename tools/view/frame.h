// One answer to the page's request for a frame. page/frame.ts reads it.
//
// It is little-endian: the u32 length of a JSON object, that object padded to four bytes, and then
// any number of poses. Each pose is:
//
//   u32 character, u16 flags, u16 count of looks, u32 of hit shapes, u32 of targets
//   f64 x y z of the root
//   for each joint, f32 x y z from the root; then for each, i16 x y z w of its rotation
//   if it is scaled, for each joint, f32 x y z of its scale
//   for each look, f32 joint and f32 of each of Look::values
//   for each hit shape, f32 x y z from the root, x y z w, x y z of its size, and its radius
//   for each target, f32 kind, joint, weight, and x y z from the root
//   if it has a mesh, f32 x y z w of the root, a Transform for each joint, and f32 of each property
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/eval/constraints.h"
#include "server/content/json/dump.h"
#include "tools/view/model.h"

namespace posewire::view {

template <typename Plain>
void append_plain(std::string& out, const Plain& value) {
  static_assert(std::endian::native == std::endian::little);
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

struct Posed {
  Placement root;
  const anim::Pose& pose;
  // To be drawn over it.
  const room::HitShapes* shapes = nullptr;
  std::span<const anim::Constraint> constraints;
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
  // Scratch.
  std::vector<anim::ModelJoint> model_;
  std::vector<WorldTransform> world_;
  std::vector<room::PlacedShape> shapes_;
};

}  // namespace posewire::view
