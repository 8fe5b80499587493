#include "common/anim/data/rig.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::anim {
namespace {

using PropertyKey = std::pair<std::string_view, std::string_view>;

auto name_in(const std::vector<Joint>& joints) {
  return [&joints](std::uint16_t index) { return std::string_view(joints[index].name); };
}

auto name_in(const std::vector<Property>& properties) {
  return [&properties](std::uint16_t index) {
    return PropertyKey(properties[index].target, properties[index].name);
  };
}

template <typename Item>
std::vector<std::uint16_t> order_by_name(const std::vector<Item>& items) {
  std::vector<std::uint16_t> order(items.size());
  std::iota(order.begin(), order.end(), std::uint16_t{0});
  std::ranges::sort(order, {}, name_in(items));
  return order;
}

template <typename Item, typename Name>
std::optional<std::size_t> find_by_name(const std::vector<Item>& items,
                                        const std::vector<std::uint16_t>& order, const Name& name) {
  const auto found = std::ranges::lower_bound(order, name, {}, name_in(items));
  if (found == order.end() || name_in(items)(*found) != name) return std::nullopt;
  return *found;
}

bool is_valid(const Rigid& rigid) {
  return in_range(rigid.translation) && is_unit(rigid.rotation);
}

bool is_valid(const Box& box) {
  return is_valid(box.offset) && in_range(box.size) && box.size == glm::abs(box.size) &&
         in_range(glm::vec3(box.color)) && in_range(box.color.a) && std::isfinite(box.density) &&
         box.density > 0;
}

bool is_valid(const Flesh& flesh) {
  return is_valid(Box{.size = flesh.size, .offset = flesh.offset, .density = flesh.density}) &&
         in_range(flesh.radius) && flesh.radius >= 0;
}

bool is_valid(const JointDrive& drive) {
  return std::ranges::all_of(
      std::initializer_list<float>{drive.linear_strength, drive.linear_damping,
                                   drive.angular_strength, drive.angular_damping, drive.max_force,
                                   drive.max_torque},
      [](float setting) { return std::isfinite(setting) && setting >= 0; });
}

Status check_joint(const Joint& joint, std::size_t index) {
  if (Status named = check_name("joint", joint.name); !named) return named;
  const auto fault = [&](std::string_view cause) {
    return invalid("joint {}: {}", quote(joint.name), cause);
  };
  if (joint.parent < kNoParent || joint.parent >= static_cast<int>(index)) {
    return fault("its parent does not come before it");
  }
  if (!is_valid(Rigid{joint.rest.translation, joint.rest.rotation}) ||
      !in_range(joint.rest.scale) || !is_valid(joint.pre) || !is_valid(joint.post)) {
    return fault("its transform is out of range, or its rotation is not a unit quaternion");
  }
  if (std::max(joint.bone.size(), joint.alias.size()) > limits::kNameBytes)
    return fault("its bone or alias is too long");
  if (joint.box && !is_valid(*joint.box)) return fault("its box is negative or out of range");
  if (joint.flesh && !is_valid(*joint.flesh)) return fault("its flesh is negative or out of range");
  if (!is_valid(joint.drive)) return fault("a drive setting is negative or not finite");
  return {};
}

Status check_property(const Property& property, std::size_t count) {
  if (Status named = check_name("target", property.target); !named) return named;
  if (Status named = check_name("property", property.name); !named) return named;
  const auto is_sound = [count](const auto& drive) {
    return drive.first < count && in_range(drive.second);
  };
  if (in_range(property.rest) && property.drives.size() <= count &&
      std::ranges::all_of(property.drives, is_sound))
    return {};
  return invalid("property {} of {} is out of range", quote(property.name), quote(property.target));
}

RigLayout layout_of(const Rig& rig) {
  const std::size_t joint_count = rig.joints().size();
  RigLayout layout{.pre = Pose(joint_count, 0), .post = Pose(joint_count, 0)};
  for (std::size_t index = 0; index < joint_count; ++index) {
    const Joint& joint = rig.joints()[index];
    layout.parents.push_back(static_cast<std::int16_t>(joint.parent));
    layout.has_pre_or_post |= joint.pre != Rigid() || joint.post != Rigid();
    layout.pre.set_joint(index, {joint.pre.translation, joint.pre.rotation});
    layout.post.set_joint(index, {joint.post.translation, joint.post.rotation});
  }
  for (std::size_t index = 0; index < rig.properties().size(); ++index) {
    const Property& property = rig.properties()[index];
    const std::optional<std::size_t> joint = rig.find_joint(property.target);
    layout.property_joints.push_back(joint ? static_cast<std::int16_t>(*joint) : std::int16_t{-1});
    if (property.name == kVisible) {
      layout.visible_properties.push_back(static_cast<std::uint16_t>(index));
    }
  }
  return layout;
}

}  // namespace

Result<Rig> Rig::create(std::vector<Joint> joints, std::vector<Property> properties) {
  if (joints.empty()) return invalid("the rig has no joints");
  if (joints.size() > limits::kJoints) {
    return make_error(ErrorCode::kLimit, "the rig has {} joints; the limit is {}", joints.size(),
                      limits::kJoints);
  }
  if (properties.size() > limits::kProperties) {
    return make_error(ErrorCode::kLimit, "the rig has {} properties; the limit is {}",
                      properties.size(), limits::kProperties);
  }
  for (std::size_t index = 0; index < joints.size(); ++index) {
    if (const Status valid = check_joint(joints[index], index); !valid) return valid.error();
  }
  for (const Property& property : properties) {
    if (const Status valid = check_property(property, properties.size()); !valid)
      return valid.error();
  }
  Rig rig(std::move(joints), std::move(properties));
  if (const Status unique = rig.check_unique_names(); !unique) return unique.error();
  return rig;
}

Rig::Rig(std::vector<Joint> joints, std::vector<Property> properties)
    : joints_(std::move(joints)),
      properties_(std::move(properties)),
      joints_by_name_(order_by_name(joints_)),
      properties_by_name_(order_by_name(properties_)),
      rest_pose_(joints_.size(), properties_.size()) {
  for (std::size_t index = 0; index < joints_.size(); ++index) {
    rest_pose_.set_joint(index, joints_[index].rest);
    if (!joints_[index].alias.empty()) aliases_.emplace(joints_[index].alias, index);
  }
  std::ranges::transform(properties_, rest_pose_.properties().begin(), &Property::rest);
  layout_ = layout_of(*this);
}

Status Rig::check_unique_names() const {
  if (const auto twin = std::ranges::adjacent_find(joints_by_name_, {}, name_in(joints_));
      twin != joints_by_name_.end()) {
    return invalid("two joints are named {}", quote(joints_[*twin].name));
  }
  if (const auto twin = std::ranges::adjacent_find(properties_by_name_, {}, name_in(properties_));
      twin != properties_by_name_.end()) {
    return invalid("{} has two properties named {}", quote(properties_[*twin].target),
                   quote(properties_[*twin].name));
  }
  return {};
}

std::optional<std::size_t> Rig::find_joint(std::string_view name) const {
  if (const auto named = find_by_name(joints_, joints_by_name_, name)) return named;
  const auto alias = aliases_.find(name);
  return alias == aliases_.end() ? std::nullopt : std::optional(alias->second);
}

std::optional<std::size_t> Rig::find_property(std::string_view target,
                                              std::string_view name) const {
  return find_by_name(properties_, properties_by_name_, PropertyKey(target, name));
}

Result<std::size_t> Rig::require_joint(std::string_view name) const {
  if (const auto index = find_joint(name)) return *index;
  std::vector<std::string_view> known;
  known.reserve(joints_.size());
  for (const Joint& joint : joints_) known.emplace_back(joint.name);
  return unknown_name("joint", name, known);
}

Result<JointSet> Rig::require_joints(std::span<const std::string> names) const {
  JointSet named;
  for (const std::string& name : names) {
    const Result<std::size_t> index = require_joint(name);
    if (!index) return index.error();
    named.set(*index);
  }
  return named;
}

bool Rig::has_flesh() const {
  return std::ranges::any_of(joints_, [](const Joint& joint) { return joint.flesh.has_value(); });
}

JointSet Rig::all_joints() const {
  return ~JointSet() >> (limits::kJoints - joints_.size());
}

JointSet Rig::with_subtrees(JointSet roots) const {
  for (std::size_t index = 0; index < joints_.size(); ++index) {
    const int parent = joints_[index].parent;
    if (parent != kNoParent && roots[static_cast<std::size_t>(parent)]) roots.set(index);
  }
  return roots;
}

}  // namespace posewire::anim
