#include "common/anim/bake/conform.h"

#include <algorithm>
#include <set>

#include "common/anim/data/joint_words.h"

namespace posewire::anim {
namespace {

std::vector<std::string_view> names_in(const Clip& clip) {
  std::set<std::string_view> names;
  for (const JointCurves& curves : clip.joints) names.insert(curves.joint);
  for (const PropertyCurve& keyed : clip.properties) names.insert(keyed.target);
  return {names.begin(), names.end()};
}

std::string_view namespace_of(std::string_view name) {
  return name.substr(0, name.size() - without_namespace(name).size());
}

// Negating two axes of a scale is half a turn about the third. This gives that third axis, if such
// a turn would give the clip's scale the signs of a mirrored rest pose.
std::optional<std::uint8_t> axis_to_turn_about(const JointCurves& curves, const Trs& rest) {
  if (rest.scale.x * rest.scale.y * rest.scale.z >= 0 ||
      std::holds_alternative<EulerCurve>(curves.rotation))
    return std::nullopt;
  std::optional<std::uint8_t> agreeing;
  int opposed = 0;
  for (std::uint8_t axis = 0; axis < 3; ++axis) {
    const std::vector<float>& keys = curves.scale[axis].values;
    if (!keys.empty() &&
        std::ranges::all_of(keys, [&](float key) { return key * rest.scale[axis] < 0; })) {
      ++opposed;
    } else {
      agreeing = axis;
    }
  }
  return opposed == 2 ? agreeing : std::nullopt;
}

void move_signs_to_rotation(JointCurves& curves, const Trs& rest, std::uint8_t axis) {
  const auto multiply = [](auto& curve, const auto& factor) {
    for (auto& value : curve.values) value *= factor;
    for (auto& handles : curve.handles) {
      handles.in *= factor;
      handles.out *= factor;
    }
  };
  glm::vec3 direction(0);
  direction[axis] = 1;
  if (curves.rotation.index() == 0) curves.rotation = QuatCurve{{0}, {rest.rotation}};
  multiply(std::get<QuatCurve>(curves.rotation), glm::quat(0, direction));
  multiply(curves.scale[(axis + 1) % 3], -1.0F);
  multiply(curves.scale[(axis + 2) % 3], -1.0F);
}

}  // namespace

NameMatch::NameMatch(const Rig& rig, const Clip& clip) : NameMatch(rig, names_in(clip)) {}

NameMatch::NameMatch(const Rig& rig, std::span<const std::string_view> names) : rig_(&rig) {
  JointSet taken;
  for (const bool by_alias : {false, true}) {
    for (const std::string_view name : names) {
      const std::optional<std::size_t> joint = rig.find_joint(name);
      if (!joint || taken[*joint] || (rig.joints()[*joint].name != name) != by_alias) continue;
      joints_.emplace(name, *joint);
      taken.set(*joint);
    }
  }
  if (joints_.size() == names.size()) return;

  std::multimap<std::string_view, std::size_t> free;
  std::set<std::string_view> namespaces;
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    const std::string& name = rig.joints()[joint].name;
    if (!taken[joint]) free.emplace(without_namespace(name), joint);
    if (!namespace_of(name).empty()) namespaces.insert(namespace_of(name));
  }
  // A namespace that the rig has too tells two characters of one scene apart.
  std::multimap<std::string_view, std::string_view> unmatched;
  for (const std::string_view name : names) {
    if (!joints_.contains(name) && !namespaces.contains(namespace_of(name)))
      unmatched.emplace(without_namespace(name), name);
  }
  for (const auto& [bare, name] : unmatched) {
    const auto is_only = [key = bare](const auto& all) {
      const auto first = all.lower_bound(key);
      return first != all.end() && first->first == key &&
             (std::next(first) == all.end() || std::next(first)->first != key);
    };
    if (is_only(unmatched) && is_only(free) && !is_made_up_name(bare))
      joints_.emplace(name, free.find(bare)->second);
  }
}

std::optional<std::size_t> NameMatch::joint(std::string_view name) const {
  const auto found = joints_.find(name);
  return found == joints_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> NameMatch::property(const PropertyCurve& keyed) const {
  if (const auto exact = rig_->find_property(keyed.target, keyed.property)) return exact;
  const std::optional<std::size_t> target = joint(keyed.target);
  return target ? rig_->find_property(rig_->joints()[*target].name, keyed.property) : std::nullopt;
}

std::shared_ptr<const Clip> conform(const Rig& rig, std::shared_ptr<const Clip> clip) {
  const NameMatch names(rig, *clip);
  std::shared_ptr<Clip> copy;
  const auto edit = [&]() -> Clip& {
    return *(copy ? copy : copy = std::make_shared<Clip>(*clip));
  };
  for (std::size_t index = 0; index < clip->joints.size(); ++index) {
    const std::optional<std::size_t> found = names.joint(clip->joints[index].joint);
    if (!found) continue;
    const Joint& joint = rig.joints()[*found];
    if (joint.name != clip->joints[index].joint) edit().joints[index].joint = joint.name;
    if (const auto axis = axis_to_turn_about(clip->joints[index], joint.rest))
      move_signs_to_rotation(edit().joints[index], joint.rest, *axis);
  }
  for (std::size_t index = 0; index < clip->properties.size(); ++index) {
    const std::optional<std::size_t> found = names.property(clip->properties[index]);
    if (found && rig.properties()[*found].target != clip->properties[index].target)
      edit().properties[index].target = rig.properties()[*found].target;
  }
  if (const auto root = names.joint(clip->root_joint); root && copy)
    copy->root_joint = rig.joints()[*root].name;
  return copy ? copy : clip;
}

}  // namespace posewire::anim
