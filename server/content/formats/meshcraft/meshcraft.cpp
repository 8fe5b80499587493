#include "server/content/formats/meshcraft/meshcraft.h"

#include <map>
#include <set>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/key_budget.h"
#include "server/content/formats/meshcraft/actions.h"
#include "server/content/formats/meshcraft/scene.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats::meshcraft {
namespace {

using Kind = Keyable::Kind;

anim::ScalarCurve scaled(anim::ScalarCurve curve, float factor) {
  for (float& value : curve.values) value *= factor;
  for (anim::Handles<float>& handles : curve.handles) {
    handles.in *= factor;
    handles.out *= factor;
  }
  return curve;
}

// Nothing for a colour of a part that has no material, as MeshCraft does not animate that.
std::optional<float> rest_value(const Part& part, const Keyable& keyed) {
  const Material material = part.material != nullptr ? *part.material : Material();
  if (keyed.kind == Kind::kVisible) return part.object->visible ? 1 : 0;
  if (keyed.kind == Kind::kDeform) return part.object->deform[keyed.axis];
  if (keyed.kind == Kind::kRoughness) return material.roughness;
  if (keyed.kind == Kind::kMetallic) return material.metallic;
  if (part.material == nullptr) return std::nullopt;
  return keyed.kind == Kind::kEmissive ? material.emissive[keyed.axis]
                                       : material.base_color[keyed.axis];
}

// A scene without actions is meant for other files' clips, which may key anything.
void declare_all_properties(std::span<Part> parts, Warnings& warnings) {
  std::vector<Keyable> optional = all_keyables();
  // The transform and `visible` can always be keyed.
  std::erase_if(optional, [](const Keyable& one) { return one.kind <= Kind::kVisible; });
  std::size_t declared = parts.size();  // Each has `visible`.
  for (Part& part : parts) {
    if (part.object->name.empty()) continue;
    for (const Keyable& keyable : optional) {
      if (const auto rest = rest_value(part, keyable)) part.properties[keyable.name] = *rest;
    }
    declared += part.properties.size();
    if (declared > limits::kProperties) {
      part.properties.clear();
      warnings.add(part.object->place,
                   "{} and later objects have no material or deform properties, as a rig has at "
                   "most {}",
                   quote(part.name), limits::kProperties);
      return;
    }
  }
}

// A clip holds a whole rotation, and without the objects their own angles are not known.
void warn_of_partial_rotations(const Action& action, Warnings& warnings) {
  std::map<std::string_view, std::set<std::uint8_t>> axes;
  for (const Channel& channel : action.channels) {
    if (channel.keyed.kind == Kind::kRotation) axes[channel.target].insert(channel.keyed.axis);
  }
  for (const auto& [target, keyed] : axes) {
    if (keyed.size() == 3) continue;
    warnings.add(action.whole.place,
                 "only some rotation axes of {} are keyed; with no objects in the file, the others "
                 "are 0 on any rig",
                 quote(target));
  }
}

// Ties actions to the parts of a scene, which makes them clips.
class ClipMaker {
 public:
  ClipMaker(Scene& scene, const Conventions& conventions, KeyBudget& budget, Warnings& warnings)
      : scene_(scene), conventions_(conventions), budget_(budget), warnings_(warnings) {}

  Draft::Clip make(const Action& action, const Range& range) {
    for (const Channel& channel : action.channels) {
      const std::vector<Part*> parts = scene_.parts_named(channel.target);
      const anim::ScalarCurve curve = cut_to(channel.curve, range);
      constexpr std::size_t kKeyBytes = 2 * sizeof(float) + sizeof(anim::Handles<float>);
      budget_.spend(std::max<std::size_t>(parts.size(), 1),
                    curve.times.size() * kKeyBytes + sizeof curve + channel.target.size(),
                    range.place);
      if (&range == &action.whole) warn_about_target(channel, parts.size());
      for (Part* part : parts) key(*part, channel, curve);
    }
    anim::Clip clip{.duration = range.duration(), .looped = range.looped};
    for (auto& [part, curves] : std::exchange(joints_, {})) {
      budget_.spend(1, sizeof curves, range.place);
      curves.joint = part->name;
      clip.joints.push_back(std::move(curves));
    }
    for (auto& [where, curve] : std::exchange(properties_, {})) {
      clip.properties.push_back({where.first->name, std::string(where.second), std::move(curve)});
    }
    require(anim::validate(clip), range.place);
    return {range.name, std::move(clip)};
  }

 private:
  void warn_about_target(const Channel& channel, std::size_t holders) {
    if (holders > 1) {
      warnings_.add(channel.place, "{} objects are named {}; its channels move them all", holders,
                    quote(channel.target));
    } else if (holders == 0) {
      // Searching for the nearest name is slow, and further warnings would not be kept anyway.
      const bool suggest = unknown_targets_++ < Warnings::kMostKept;
      warnings_.add(channel.place, "a channel is skipped: {}",
                    suggest ? scene_.unknown_target(channel.target).message
                            : "unknown target " + quote(channel.target));
    }
  }

  void key(Part& part, const Channel& channel, const anim::ScalarCurve& curve) {
    const auto [name, kind, axis] = channel.keyed;
    if (kind == Kind::kPosition) {
      joints_[&part].translation[axis] = scaled(curve, conventions_.metres);
    } else if (kind == Kind::kRotation) {
      angles_of(part)[axis] = scaled(curve, conventions_.radians);
    } else if (kind == Kind::kScale) {
      joints_[&part].scale[axis] = curve;
    } else if (const std::optional<float> rest = rest_value(part, channel.keyed)) {
      part.properties[name] = *rest;
      properties_[{&part, name}] = curve;
    } else {
      warnings_.add(channel.place, "a colour channel is skipped: {} has no material",
                    quote(part.name));
      return;
    }
    part.keyed = true;
  }

  // The three angles become one rotation, so those without a channel hold the object's own.
  std::array<anim::ScalarCurve, 3>& angles_of(const Part& part) {
    anim::RotationCurve& rotation = joints_[&part].rotation;
    if (!std::holds_alternative<anim::EulerCurve>(rotation)) {
      anim::EulerCurve at_rest{.order = conventions_.order};
      for (int axis = 0; axis < 3; ++axis) {
        const float angle = part.object->angles[axis] * conventions_.radians;
        if (angle != 0) at_rest.angles[static_cast<std::size_t>(axis)] = {{0}, {angle}};
      }
      rotation = std::move(at_rest);
    }
    return std::get<anim::EulerCurve>(rotation).angles;
  }

  Scene& scene_;
  const Conventions& conventions_;
  KeyBudget& budget_;
  Warnings& warnings_;
  std::size_t unknown_targets_ = 0;

  // Of the clip being made. Parts lie in one array, so these are in the order of the file.
  std::map<const Part*, anim::JointCurves> joints_;
  std::map<std::pair<const Part*, std::string_view>, anim::ScalarCurve> properties_;
};

std::vector<Element> action_elements(const Element& root) {
  if (root.is("action")) return {root};
  return root.is("actions") ? root.children() : root.section("actions");
}

std::vector<std::string> targets_of(const std::vector<Action>& actions) {
  std::vector<std::string> targets;
  std::set<std::string_view> seen;
  for (const Action& action : actions) {
    for (const Channel& channel : action.channels) {
      if (seen.insert(channel.target).second) targets.push_back(channel.target);
    }
  }
  return targets;
}

// Whole actions come first, so that adding a <clip> does not renumber them.
std::vector<Draft::Clip> make_clips(const std::vector<Action>& actions, ClipMaker maker) {
  std::vector<Draft::Clip> clips;
  clips.reserve(actions.size());
  for (const Action& action : actions) clips.push_back(maker.make(action, action.whole));
  for (const Action& action : actions) {
    for (const Range& range : action.clips) clips.push_back(maker.make(action, range));
  }
  UniqueNames names;
  for (std::size_t index = 0; index < clips.size(); ++index) {
    clips[index].name = names.claim(clips[index].name, index);
  }
  return clips;
}

}  // namespace

bool is_meshcraft(const XmlDocument& xml) {
  return Element(xml, xml.root()).is_any_of({"mc3", "actions", "action"});
}

Draft read_meshcraft(const XmlDocument& xml, ImportContext& context) {
  Warnings& warnings = context.warnings;
  const Element root(xml, xml.root());
  const Conventions conventions = read_conventions(root, warnings);
  const Library library = read_library(root, context);
  const std::vector<Object> objects = read_objects(root.section("objects"), warnings);
  const std::vector<Action> actions = read_actions(action_elements(root), warnings);
  Scene scene = objects.empty() ? Scene(targets_of(actions)) : Scene(objects, library, warnings);
  if (actions.empty()) declare_all_properties(scene.parts(), warnings);
  if (objects.empty()) {
    for (const Action& action : actions) warn_of_partial_rotations(action, warnings);
  }

  KeyBudget budget;
  budget.earn(xml.size());
  Draft draft{.clips = make_clips(actions, ClipMaker(scene, conventions, budget, warnings))};
  if (Draft::Rig rig = scene.rig(conventions, warnings); !rig.joints.empty()) {
    draft.rigs.push_back(std::move(rig));
  }
  return draft;
}

}  // namespace posewire::formats::meshcraft
