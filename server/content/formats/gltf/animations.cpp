#include "server/content/formats/gltf/animations.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/gltf/constants.h"
#include "server/content/formats/gltf/materials.h"
#include "server/content/formats/gltf/sampler.h"
#include "server/content/formats/numbers.h"
#include "server/content/formats/text.h"
#include "server/content/formats/unique_names.h"

namespace posewire::formats::gltf {
namespace {

// Takes "PREFIX/INDEX/" off the front of a pointer.
std::optional<std::size_t> take_index(std::string_view& pointer, std::string_view prefix) {
  if (!starts_with_word(pointer, prefix)) return std::nullopt;
  const std::string_view rest = pointer.substr(prefix.size());
  const std::string_view digits = rest.substr(0, rest.find('/'));
  const Result<std::int64_t> index = parse_integer(digits);
  if (!index || *index < 0) return std::nullopt;
  pointer = rest.substr(std::min(digits.size() + 1, rest.size()));
  return static_cast<std::size_t>(*index);
}

// A clip of 0.8 s should not last 0.800000012 s because its keys are floats.
double as_written(float seconds) {
  return *parse_number(fmt::format("{}", seconds));
}

std::vector<std::string> material_names(const Json& materials) {
  std::vector<std::string> names = names_in(materials);
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index].empty()) names[index] = fmt::format("material#{}", index);
  }
  return unique_names(names);
}

// glTF has no place for these. MeshCraft's exporter and ours put them in `extras`, where other
// programs may have put anything.
void read_extras(const Json& extras, anim::Clip& clip) {
  read_if_sound([&] { clip.looped = extras["loop"].boolean_or(false); });
  read_if_sound([&] {
    for (std::uint8_t rank = 0; rank <= static_cast<std::uint8_t>(Priority::kAction4); ++rank) {
      const Priority priority{rank};
      if (extras["priority"].text_or("") == anim::name_of(priority)) clip.priority = priority;
    }
  });
  read_if_sound([&] {
    const Json listed = extras["markers"];
    std::vector<Marker> markers;
    for (std::size_t index = 0; index < listed.size(); ++index) {
      const Json marker = listed.item(index);
      markers.push_back({std::string(marker["name"].text()),
                         std::min(marker["time"].number(), clip.duration),
                         std::string(marker["value"].text_or(""))});
    }
    if (anim::validate_timing(clip.duration, markers)) clip.markers = std::move(markers);
  });
}

class AnimationReader {
 public:
  AnimationReader(const Json& root, const Vrm& vrm, Accessors& accessors, Nodes& nodes,
                  KeyBudget& budget, Warnings& warnings)
      : root_(root),
        vrm_(vrm),
        accessors_(accessors),
        nodes_(nodes),
        budget_(budget),
        warnings_(warnings) {}

  Animations read() {
    for (std::size_t node = 0; node < root_["nodes"].size(); ++node) {
      if (visibility_of(node)) visible_property(node);
    }
    for (const auto& [name, binds] : vrm_.expressions) add_expression(name, binds);
    const Json animations = root_["animations"];
    const std::vector<std::string> names = unique_names(names_in(animations));
    std::vector<Draft::Clip> clips;
    clips.reserve(names.size());
    for (std::size_t index = 0; index < names.size(); ++index) {
      clips.push_back({names[index], read_clip(animations.item(index))});
    }
    return {std::move(clips), std::move(properties_)};
  }

 private:
  anim::Clip read_clip(const Json& animation) {
    const Json channels = animation["channels"];
    float duration = 0;
    for (std::size_t index = 0; index < channels.size(); ++index) {
      const Json channel = channels.item(index);
      const Json sampler = animation["samplers"].item(channel["sampler"]);
      duration = std::max(duration, read_times(sampler, accessors_).back());
      place_ = channel.place();
      read_channel(channel["target"], sampler);
    }
    anim::Clip clip{.duration = as_written(duration), .always_retarget = vrm_.is_animation};
    for (auto& [node, curves] : std::exchange(joint_curves_, {})) {
      curves.joint = nodes_.name(node);
      clip.joints.push_back(std::move(curves));
    }
    for (auto& [index, curve] : std::exchange(property_curves_, {})) {
      clip.properties.push_back(
          {properties_[index].target, properties_[index].name, std::move(curve)});
    }
    read_extras(animation["extras"], clip);
    return clip;
  }

  void read_channel(const Json& target, const Json& sampler) {
    const std::string_view path = trim(target["path"].text());
    if (same_word(path, "pointer")) {
      const std::string_view pointer = target["extensions"][kAnimationPointer]["pointer"].text();
      if (!key_pointer(pointer, sampler)) {
        warnings_.add(place_, "the channel on {} is skipped: it is not supported", quote(pointer));
      }
    } else if (!target["node"]) {
      warnings_.add(place_, "a channel with no node is skipped");
    } else if (!key_node(target["node"].index_into(root_["nodes"]), path, sampler)) {
      warnings_.add(place_, "a channel with the unknown path {} is skipped", quote(path));
    }
  }

  bool key_pointer(std::string_view pointer, const Json& sampler) {
    const auto existing = [&](std::size_t index, std::string_view array) {
      if (index >= root_[array].size())
        fail(place_, "it points to {}[{}], which is missing", array, index);
      return index;
    };
    if (const auto node = take_index(pointer, "/nodes/")) {
      return key_node(existing(*node, "nodes"), pointer, sampler);
    }
    const auto material = take_index(pointer, "/materials/");
    return material && key_material(existing(*material, "materials"), pointer, sampler);
  }

  bool key_node(std::size_t node, std::string_view path, const Json& sampler) {
    const auto expression = vrm_.expression_nodes.find(node);
    if (node == vrm_.gaze_node) {
      warnings_.add(place_, "the gaze is left out; the 'look' command does that");
    } else if (expression != vrm_.expression_nodes.end() && same_word(path, "translation")) {
      key_property(expression_property(expression->second),
                   cut(Sampler(sampler, accessors_, 3), 0));
    } else if (same_word(path, "translation")) {
      key_axes(curves_of(node).translation, Sampler(sampler, accessors_, 3));
    } else if (same_word(path, "scale")) {
      auto& scale = curves_of(node).scale;
      key_axes(scale, Sampler(sampler, accessors_, 3));
      nodes_.note_scale(node, {scale[0].values[0], scale[1].values[0], scale[2].values[0]});
    } else if (same_word(path, "rotation")) {
      anim::RotationCurve& rotation = curves_of(node).rotation;
      if (!std::holds_alternative<std::monostate>(rotation)) warn_keyed_twice();
      rotation = Sampler(sampler, accessors_, 4).rotations();
    } else if (same_word(path, "weights")) {
      key_weights(node, Sampler(sampler, accessors_, 1, morph_count(node)));
    } else if (same_word(path, fmt::format("extensions/{}/visible", kNodeVisibility))) {
      key_visible(node, Sampler(sampler, accessors_, 1));
    } else if (const auto morph = take_index(path, "weights/"); morph && path.empty()) {
      nodes_.mark_moving(node);
      key_property(weight_property(node, *morph), cut(Sampler(sampler, accessors_, 1), 0));
    } else {
      return false;
    }
    return true;
  }

  bool key_material(std::size_t index, std::string_view path, const Json& source) {
    const auto* const value = std::ranges::find_if(
        kMaterialValues,
        [path](const MaterialValue& known) { return same_word(path, known.pointer); });
    if (value == kMaterialValues.end()) return false;
    if (material_names_.empty()) material_names_ = material_names(root_["materials"]);
    const Json material = root_["materials"].item(index);
    const std::vector<float> rest = stored_value(material, *value);
    const float strength = strength_of(material, *value);
    const Sampler sampler(source, accessors_, rest.size());
    for (std::size_t part = 0; part < rest.size(); ++part) {
      key_property(property({material_names_[index], std::string(value->properties[part]),
                             rest[part] * strength}),
                   cut(sampler, part, strength));
    }
    return true;
  }

  void key_axes(std::array<anim::ScalarCurve, 3>& axes, const Sampler& sampler) {
    if (!axes[0].empty()) warn_keyed_twice();
    for (std::size_t axis = 0; axis < 3; ++axis) axes[axis] = cut(sampler, axis);
  }

  void key_weights(std::size_t node, const Sampler& sampler) {
    nodes_.mark_moving(node);
    for (std::size_t morph = 0; morph < sampler.numbers_per_key(); ++morph) {
      key_property(weight_property(node, morph), cut(sampler, morph));
    }
  }

  void key_visible(std::size_t node, const Sampler& sampler) {
    anim::ScalarCurve curve = cut(sampler, 0);
    for (float& value : curve.values) value = value != 0 ? 1 : 0;
    curve.eases.assign(curve.times.size(), anim::Ease::kStep);
    curve.handles.clear();
    key_property(visible_property(node), std::move(curve));
  }

  void key_property(std::size_t index, anim::ScalarCurve curve) {
    budget_.spend(1, sizeof(anim::PropertyCurve) + 2 * limits::kNameBytes, place_);
    if (!property_curves_.insert_or_assign(index, std::move(curve)).second) warn_keyed_twice();
  }

  void warn_keyed_twice() { warnings_.add(place_, "it replaces an earlier channel on one target"); }

  anim::ScalarCurve cut(const Sampler& sampler, std::size_t number, float factor = 1) {
    budget_.spend(sampler.keys(), sampler.bytes_per_curve_key(), place_);
    return sampler.curve(number, factor);
  }

  anim::JointCurves& curves_of(std::size_t node) {
    require(check_name("joint", nodes_.name(node)), place_);
    nodes_.mark_moving(node);
    return joint_curves_[node];
  }

  Json mesh_of(std::size_t node) const {
    const Json mesh = root_["nodes"].item(node)["mesh"];
    return mesh ? root_["meshes"].item(mesh) : mesh;
  }

  // 0 in a file that holds only the animation.
  std::size_t morph_count(std::size_t node) const {
    return mesh_of(node)["primitives"].item(0)["targets"].size();
  }

  Json visibility_of(std::size_t node) const {
    return root_["nodes"].item(node)["extensions"][kNodeVisibility];
  }

  std::size_t visible_property(std::size_t node) {
    nodes_.mark_moving(node);
    const bool visible = visibility_of(node)["visible"].boolean_or(true);
    return property({nodes_.name(node), std::string(anim::kVisible), visible ? 1.0F : 0.0F});
  }

  std::size_t weight_property(std::size_t node, std::size_t morph) {
    if (const auto known = weights_.find({node, morph}); known != weights_.end())
      return known->second;
    const Json mesh = mesh_of(node);
    const Json own_weights = root_["nodes"].item(node)["weights"];
    anim::Property weight{.target = nodes_.name(node)};
    (own_weights ? own_weights : mesh["weights"]).item(morph).read_into({&weight.rest, 1});

    std::string label;
    read_if_sound([&] { label = mesh["extras"]["targetNames"].item(morph).text_or(""); });
    weight.name = std::string(property_names::kWeightPrefix) +
                  (label.empty() ? std::to_string(morph) : label);
    while (index_of_.contains({weight.target, weight.name}))
      weight.name += fmt::format("#{}", morph);
    return weights_[{node, morph}] = property(std::move(weight));
  }

  std::size_t expression_property(const std::string& name) {
    return property({std::string(kExpressionTarget), std::string(kExpressionPrefix) + name});
  }

  void add_expression(const std::string& name, std::span<const Vrm::Bind> binds) {
    const std::size_t index = expression_property(name);
    std::map<std::uint32_t, float> drives;
    for (const auto& [node, morph, weight] : binds) {
      if (morph < morph_count(node))
        drives[static_cast<std::uint32_t>(weight_property(node, morph))] = weight;
    }
    properties_[index].drives.assign(drives.begin(), drives.end());
  }

  // Its index in the rig, to which it is added if it is new.
  std::size_t property(anim::Property wanted) {
    require(check_name("target", wanted.target), place_);
    require(check_name("property", wanted.name), place_);
    const auto [found, added] =
        index_of_.try_emplace({wanted.target, wanted.name}, properties_.size());
    if (added && properties_.size() == limits::kProperties) {
      fail_limit(place_, "the rig is over the limit of {} properties", limits::kProperties);
    }
    if (added) properties_.push_back(std::move(wanted));
    return found->second;
  }

  const Json& root_;
  const Vrm& vrm_;
  Accessors& accessors_;
  Nodes& nodes_;
  KeyBudget& budget_;
  Warnings& warnings_;

  std::vector<std::string> material_names_;
  std::vector<anim::Property> properties_;
  std::map<std::pair<std::string, std::string>, std::size_t> index_of_;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> weights_;  // By node and morph.

  // Of the animation and the channel being read.
  std::map<std::size_t, anim::JointCurves> joint_curves_;
  std::map<std::size_t, anim::ScalarCurve> property_curves_;
  Place place_;
};

}  // namespace

Animations read_animations(const Json& root, const Vrm& vrm, Accessors& accessors, Nodes& nodes,
                           KeyBudget& budget, Warnings& warnings) {
  return AnimationReader(root, vrm, accessors, nodes, budget, warnings).read();
}

}  // namespace posewire::formats::gltf
