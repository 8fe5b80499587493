// What a track plays: a clip, or a blend or a machine over other clips.
#pragma once

#include <posewire/result.h>
#include <posewire/types.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/bake/bound_clip.h"
#include "common/anim/bake/root_motion.h"
#include "common/anim/blend_space/blend_space.h"
#include "common/anim/data/graph.h"

namespace posewire::state {

using AssetId = std::uint32_t;  // One version of a rig or clip in a room. Never reused.

// All that timing and events need of a clip, which a viewer knows even without its curves.
//
// A blend is described as a clip of length 1 whose time is its phase, and a machine as a loop of no
// length, so that the rules for tracks hold for them too.
struct ClipInfo {
  AssetId id = 0;
  std::string name;
  std::vector<std::string> aliases;  // Such as "hero/#3".
  double duration = 0;
  bool looped = false;
  Priority priority = Priority::kAction;
  std::vector<Marker> markers;

  std::shared_ptr<const anim::Graph> graph;
  std::vector<std::shared_ptr<const ClipInfo>> parts;
  std::shared_ptr<const anim::BlendSpace> space;  // Of a blend.

  // A room derives a clip for one rig where the original does not suit it. It keeps the name.
  AssetId made_for = 0;     // That rig.
  AssetId original = 0;     // Only the server knows it.
  bool retargeted = false;  // It is for plays that ask for that.

  AssetId original_id() const { return original != 0 ? original : id; }
  const anim::Blend* blend() const { return std::get_if<anim::Blend>(graph.get()); }
  const anim::Machine* machine() const { return std::get_if<anim::Machine>(graph.get()); }

  bool answers_to(std::string_view candidate) const;
  // The fastest that it may loop, which bounds the events that one track can cause.
  double top_speed(bool when_looped) const;
};

// `graph` must be valid. This refuses parts that do not suit it.
Result<ClipInfo> describe_graph(AssetId id, std::string name, anim::Graph graph,
                                std::vector<std::shared_ptr<const ClipInfo>> parts);

// A clip's curves made ready for one rig. A graph has only those of its parts.
struct Binding {
  std::shared_ptr<const anim::BoundClip> bound;  // On a viewer, null until the curves arrive.
  anim::RootTravel travel;                       // What was taken out, if played in place.
  float reach = 0;   // About the furthest that it takes a joint from the character's root.
  float growth = 1;  // About the most that it scales a joint up.
  float sweep = 0;   // About the metres that a joint would go in a cycle at its top speed.
  bool differs_in_first_release = false;  // So a client of that one must be sent joints.
  std::vector<std::shared_ptr<const Binding>> parts;
};

struct Playable {
  std::shared_ptr<const ClipInfo> info;
  std::shared_ptr<const Binding> binding;

  // `parts` are the graph's, in order.
  static Playable of_graph(std::shared_ptr<const ClipInfo> graph, std::span<const Playable> parts);

  explicit operator bool() const { return info != nullptr; }
  Playable part(std::size_t index) const { return {info->parts[index], binding->parts[index]}; }
  // Whether its own layers can be evaluated. A machine has none: its states are tracks themselves.
  bool has_curves() const;
  // The clip that it stands for as an additive base: for a blend, the sample nearest the origin.
  Playable as_additive_base() const;

  bool operator==(const Playable&) const = default;
};

}  // namespace posewire::state
