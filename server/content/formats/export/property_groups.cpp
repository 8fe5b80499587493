#include "server/content/formats/export/property_groups.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "common/base/text.h"

namespace posewire::formats::gltf {
namespace {

using Kind = PropertyGroup::Kind;
using PropertyKey = std::pair<std::string_view, std::string_view>;
using CurvesByProperty = std::map<PropertyKey, const anim::ScalarCurve*>;

constexpr float kPropertyTolerance = 4e-4F;

// The group that a property belongs to, with the rest values for numbers that the rig lacks.
std::optional<PropertyGroup> group_around(const anim::Property& property, const anim::Rig& rig) {
  PropertyGroup group{.target = property.target, .joint = rig.find_joint(property.target)};
  const auto is_part_of = [&](std::span<const std::string_view> names) {
    group.names.assign(names.begin(), names.end());
    return std::ranges::count(names, property.name) > 0;
  };
  for (const MaterialValue& value : kMaterialValues) {
    if (!is_part_of(value.properties)) continue;
    group.kind = Kind::kMaterial;
    group.material = &value;
    if (&value == &kBaseColorValue) {
      group.rest =
          (group.joint ? rig.joints()[*group.joint].box : std::nullopt).value_or(anim::Box()).color;
    }
    return group;
  }
  if (!group.joint) return std::nullopt;
  if (is_part_of(property_names::kDeform)) {
    group.kind = Kind::kDeform;
    group.rest = {1, 1, 1, 0};
    return group;
  }
  group.names = {property.name};
  if (property.name == anim::kVisible) return group;
  group.kind = Kind::kWeight;
  if (property.name.starts_with(property_names::kWeightPrefix)) return group;
  return std::nullopt;
}

glm::vec4 carried(const PropertyGroup& group, glm::vec4 value) {
  if (group.kind == Kind::kVisible) value.x = value.x >= 0.5F ? 1 : 0;
  return value;
}

std::optional<Signal> signal_of(const PropertyGroup& group, const CurvesByProperty& keyed) {
  std::array<const anim::ScalarCurve*, 4> curves{};
  Signal signal{.tolerance = kPropertyTolerance};
  for (std::size_t part = 0; part < group.names.size(); ++part) {
    const auto found = keyed.find({group.target, group.names[part]});
    if (found == keyed.end()) continue;
    curves[part] = found->second;
    std::ranges::copy(found->second->times, std::back_inserter(signal.key_times));
  }
  if (signal.key_times.empty()) return std::nullopt;
  signal.at = [&group, curves](float time) {
    glm::vec4 value = group.rest;
    for (int part = 0; part < 4; ++part) {
      const anim::ScalarCurve* curve = curves[static_cast<std::size_t>(part)];
      if (curve != nullptr) value[part] = anim::sample(*curve, time);
    }
    return carried(group, value);
  };
  return signal;
}

void add_keys(const anim::Clip& clip, const anim::Rig& rig, std::vector<PropertyGroup>& groups) {
  CurvesByProperty keyed;
  for (const auto& [target, property, curve] : clip.properties) {
    if (rig.find_property(target, property)) keyed.emplace(PropertyKey(target, property), &curve);
  }
  for (PropertyGroup& group : groups) {
    std::optional<Keys>& keys = group.keys.emplace_back();
    if (const std::optional<Signal> signal = signal_of(group, keyed)) {
      keys = resample(*signal, static_cast<float>(clip.duration));
    }
  }
}

// glTF keeps material values from 0 to 1. Brighter light goes into a strength; the rest is cut.
void fit_to_unit_range(PropertyGroup& group, Warnings& warnings) {
  std::vector<glm::vec4*> values{&group.rest};
  for (std::optional<Keys>& keys : group.keys) {
    if (!keys) continue;
    for (glm::vec4& value : keys->values) values.push_back(&value);
  }
  if (group.material->is_emissive()) {
    for (const glm::vec4* value : values) {
      group.strength = std::max({group.strength, value->x, value->y, value->z});
    }
  }
  bool cut = false;
  for (glm::vec4* value : values) {
    const glm::vec4 wanted = *value / group.strength;
    *value = glm::clamp(wanted, 0.0F, 1.0F);
    cut |= glm::distance(wanted, *value) > kPropertyTolerance;
  }
  if (cut) {
    warnings.add({}, "{} of {} leaves the range that glTF allows, and is clamped",
                 group.material->pointer, quote(group.target));
  }
}

}  // namespace

bool PropertyGroup::is_keyed() const {
  return std::ranges::any_of(keys, &std::optional<Keys>::has_value);
}

std::vector<PropertyGroup> property_groups(const anim::Rig& rig,
                                           std::span<const anim::Bundle::NamedClip> clips,
                                           Warnings& warnings) {
  std::vector<PropertyGroup> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> index_of;
  std::map<std::string, std::string> left_out;
  std::set<PropertyKey> keyed;
  for (const auto& [name, clip] : clips) {
    for (const anim::PropertyCurve& one : clip->properties) keyed.emplace(one.target, one.property);
  }
  for (const anim::Property& property : rig.properties()) {
    const std::optional<PropertyGroup> wanted = group_around(property, rig);
    if (!wanted) {
      // Nothing is lost with a property that stays at 0, such as an unused face control, or
      // with a prop that stays visible.
      const float unused = property.name == anim::kVisible ? 1 : 0;
      if (property.rest == unused && !keyed.contains({property.target, property.name})) continue;
      std::string& names = left_out[property.target];
      names.append(names.empty() ? "" : ", ").append(quote(property.name));
      continue;
    }
    const auto [found, added] =
        index_of.try_emplace({wanted->target, wanted->names[0]}, groups.size());
    if (added) groups.push_back(*wanted);
    PropertyGroup& group = groups[found->second];
    const auto part = std::ranges::find(group.names, property.name) - group.names.begin();
    group.rest[static_cast<int>(part)] = property.rest;
    group.rest = carried(group, group.rest);
  }
  for (const auto& [target, names] : left_out) {
    warnings.add({}, "glTF has no place for these properties of {}: {}", quote(target), names);
  }
  for (const auto& [name, clip] : clips) add_keys(*clip, rig, groups);
  for (PropertyGroup& group : groups) {
    if (group.kind == Kind::kMaterial) fit_to_unit_range(group, warnings);
  }
  return groups;
}

}  // namespace posewire::formats::gltf
