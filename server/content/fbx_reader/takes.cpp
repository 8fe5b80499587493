#include "server/content/fbx_reader/takes.h"

#include <assimp/scene.h>

#include <algorithm>
#include <map>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::fbx {
namespace {

// A channel is of a whole node, or of one part of a node that has pivots.
std::pair<std::string, std::string> node_and_part(const aiNodeAnim& channel) {
  const std::string name = channel.mNodeName.C_Str();
  const std::size_t mark = name.rfind(kPartMark);
  if (mark == std::string::npos) return {name, ""};
  return {name.substr(0, mark), name.substr(mark + kPartMark.size())};
}

glm::vec3 value_of(const aiVectorKey& key) {
  return {key.mValue.x, key.mValue.y, key.mValue.z};
}
glm::quat value_of(const aiQuatKey& key) {
  return {key.mValue.w, key.mValue.x, key.mValue.y, key.mValue.z};
}
glm::vec3 between(const glm::vec3& from, const glm::vec3& to, float share) {
  return glm::mix(from, to, share);
}
glm::quat between(const glm::quat& from, const glm::quat& to, float share) {
  return glm::slerp(from, to, share);
}

template <typename Key>
auto value_at(std::span<const Key> keys, double frame) {
  const auto next = std::ranges::upper_bound(keys, frame, {}, &Key::mTime);
  if (next == keys.begin() || next == keys.end())
    return value_of(next == keys.end() ? keys.back() : keys.front());
  const Key& last = *std::prev(next);
  return between(value_of(last), value_of(*next),
                 static_cast<float>((frame - last.mTime) / (next->mTime - last.mTime)));
}

// What a take does to one node. Times are in frames.
struct NodeKeys {
  std::span<const aiVectorKey> translation;
  std::span<const aiQuatKey> rotation;
  std::span<const aiVectorKey> scale;
  bool is_whole = false;  // Then assimp has multiplied the rotations before and after into it.

  Trs at(const Node& node, double frame) const {
    Trs own = node.own;
    if (!translation.empty()) own.translation = value_at(translation, frame);
    if (!scale.empty()) own.scale = value_at(scale, frame);
    if (!rotation.empty()) own.rotation = value_at(rotation, frame);
    // It also fails to invert the one after.
    if (is_whole && !rotation.empty())
      own.rotation = glm::conjugate(node.pre_rotation) * own.rotation * node.post_rotation;
    return own;
  }
};

template <typename Value>
void finish_curve(anim::Curve<Value>& curve, const std::vector<float>& times, float noise) {
  if (std::ranges::all_of(curve.values, [&](const Value& value) {
        return glm::length(value - curve.values[0]) <= noise;
      }))
    curve.values.resize(1);
  curve.times.assign(times.begin(), times.begin() + std::ssize(curve.values));
}

// All three channels, unless the joint has no keys of its own and stays at rest.
std::optional<anim::JointCurves> curves_of(const anim::Joint& joint, std::span<const Trs> poses,
                                           const std::vector<float>& times, bool is_keyed) {
  constexpr float kNoise = 1e-6F;
  const auto is_at_rest = [&](const Trs& pose) {
    return glm::distance(pose.translation, joint.rest.translation) +
               glm::distance(pose.scale, joint.rest.scale) +
               angle_between(pose.rotation, joint.rest.rotation) <
           10 * kNoise;
  };
  if (!is_keyed && std::ranges::all_of(poses, is_at_rest)) return std::nullopt;
  anim::JointCurves curves{.joint = joint.name, .rotation = anim::QuatCurve()};
  auto& turns = std::get<anim::QuatCurve>(curves.rotation);
  for (const Trs& pose : poses) {
    const bool is_flipped =
        !turns.values.empty() && glm::dot(turns.values.back(), pose.rotation) < 0;
    turns.values.push_back(is_flipped ? -pose.rotation : pose.rotation);
    for (std::uint8_t axis = 0; axis < 3; ++axis) {
      curves.translation[axis].values.push_back(pose.translation[axis]);
      curves.scale[axis].values.push_back(pose.scale[axis]);
    }
  }
  finish_curve(turns, times, kNoise);
  for (std::uint8_t axis = 0; axis < 3; ++axis) {
    finish_curve(curves.translation[axis], times, kNoise);
    finish_curve(curves.scale[axis], times, kNoise);
  }
  return curves;
}

class TakeReader {
 public:
  TakeReader(const aiScene& scene, const aiAnimation& take, const Nodes& nodes)
      : scene_(scene),
        take_(take),
        nodes_(nodes),
        rate_(take.mTicksPerSecond > 0 ? take.mTicksPerSecond : 1) {
    for (const aiNodeAnim* channel : std::span(take.mChannels, take.mNumChannels))
      add_channel(*channel);
  }

  // Whether a curve changes between keys that are more than a frame apart.
  bool is_sparse() const { return is_sparse_; }
  bool is_sheared() const { return is_sheared_; }

  Result<anim::Clip> read(std::vector<anim::Property>& properties) {
    anim::Clip clip{.duration = std::max(take_.mDuration, 0.0) / rate_};
    if (const Status valid = anim::validate_timing(clip.duration, {}); !valid) return valid.error();
    const std::size_t most_frames =
        limits::kFileBytes / sizeof(Trs) / std::max<std::size_t>(nodes_.all().size(), 1);
    // A straight line between far keys may not be straight once pivots are folded in.
    for (std::size_t frame = 0;
         is_sparse_ && static_cast<double>(frame) < take_.mDuration && frame <= most_frames;
         ++frame)
      frames_.push_back(static_cast<double>(frame));
    frames_.insert(frames_.end(), {0, clip.duration * rate_});
    std::ranges::sort(frames_);
    frames_.erase(std::unique(frames_.begin(), frames_.end(),
                              [](double first, double second) { return second - first < 1e-3; }),
                  frames_.end());
    if (frames_.size() > most_frames)
      return make_error(ErrorCode::kLimit, "its keys are over the limit of {} bytes",
                        limits::kFileBytes);
    read_joints(clip);
    for (const aiMeshMorphAnim* channel :
         std::span(take_.mMorphMeshChannels, take_.mNumMorphMeshChannels))
      read_morphs(*channel, clip, properties);
    if (const Status valid = anim::validate(clip); !valid) return valid.error();
    return clip;
  }

 private:
  template <typename Key>
  void take_keys(const Key* first, unsigned count, std::span<const Key>& out) {
    out = {first, count};
    for (std::size_t key = 0; key < count; ++key) {
      if (out[key].mTime > 0 && out[key].mTime < take_.mDuration) frames_.push_back(out[key].mTime);
      if (key == 0 || out[key].mTime <= 0 || out[key].mTime - out[key - 1].mTime < 1.5) continue;
      is_sparse_ = is_sparse_ || glm::length(value_of(out[key]) - value_of(out[key - 1])) >
                                     1e-3F * (1 + glm::length(value_of(out[key])));
    }
  }

  void add_channel(const aiNodeAnim& channel) {
    const auto [name, part] = node_and_part(channel);
    NodeKeys& keys = keys_[name];
    keys.is_whole = part.empty();
    if (part.empty() || part == "Translation")
      take_keys(channel.mPositionKeys, channel.mNumPositionKeys, keys.translation);
    if (part.empty() || part == "Rotation")
      take_keys(channel.mRotationKeys, channel.mNumRotationKeys, keys.rotation);
    if (part.empty() || part == "Scaling")
      take_keys(channel.mScalingKeys, channel.mNumScalingKeys, keys.scale);
  }

  void read_joints(anim::Clip& clip) {
    const std::span<const Node> nodes = nodes_.all();
    std::vector<NodeKeys> keys;
    for (const Node& node : nodes)
      keys.push_back(keys_.contains(node.name) ? keys_.at(node.name) : NodeKeys());
    std::vector<std::vector<Trs>> poses(nodes.size());
    std::vector<float> times;
    std::vector<Trs> own(nodes.size());
    std::vector<Trs> folded;
    for (const double frame : frames_) {
      for (std::size_t index = 0; index < nodes.size(); ++index)
        own[index] = keys[index].at(nodes[index], frame);
      is_sheared_ = nodes_.fold(own, folded) || is_sheared_;
      for (std::size_t index = 0; index < nodes.size(); ++index)
        poses[index].push_back(folded[index]);
      times.push_back(static_cast<float>(frame / rate_));
    }
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      if (auto curves = curves_of(nodes_.joints()[index], poses[index], times,
                                  keys_.contains(nodes[index].name)))
        clip.joints.push_back(*std::move(curves));
    }
  }

  // assimp calls a target "DEFORMER.TARGET".
  std::string morph_name(const std::string& target, unsigned morph) const {
    const aiNode* node = scene_.mRootNode->FindNode(target.c_str());
    const aiMesh* mesh =
        node != nullptr && node->mNumMeshes > 0 ? scene_.mMeshes[node->mMeshes[0]] : nullptr;
    std::string name = mesh != nullptr && morph < mesh->mNumAnimMeshes
                           ? mesh->mAnimMeshes[morph]->mName.C_Str()
                           : "";
    name.erase(0, name.find('.') + 1);
    return "weights." + (name.empty() ? std::to_string(morph) : printable(name));
  }

  void read_morphs(const aiMeshMorphAnim& channel, anim::Clip& clip,
                   std::vector<anim::Property>& properties) {
    const std::string whole = channel.mName.C_Str();
    const std::string target = whole.substr(0, whole.rfind('*'));
    std::map<unsigned, anim::ScalarCurve> curves;
    for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys)) {
      for (unsigned index = 0; index < key.mNumValuesAndWeights; ++index) {
        anim::ScalarCurve& curve = curves[key.mValues[index]];
        const auto weight = static_cast<float>(key.mWeights[index]);
        is_sparse_ = is_sparse_ || (!curve.empty() && weight != curve.values.back() &&
                                    key.mTime - curve.times.back() * rate_ > 1.5);
        curve.times.push_back(static_cast<float>(key.mTime / rate_));
        curve.values.push_back(weight);
      }
    }
    for (auto& [morph, curve] : curves) {
      anim::Property property{printable(target), morph_name(target, morph)};
      const auto is_taken = [&](const anim::PropertyCurve& other) {
        return other.target == property.target && other.property == property.name;
      };
      while (std::ranges::any_of(clip.properties, is_taken))
        property.name += fmt::format("#{}", morph);
      if (std::ranges::count(properties, property) == 0) properties.push_back(property);
      clip.properties.push_back({property.target, property.name, std::move(curve)});
    }
  }

  const aiScene& scene_;
  const aiAnimation& take_;
  const Nodes& nodes_;
  double rate_;
  std::map<std::string, NodeKeys> keys_;
  std::vector<double> frames_;
  bool is_sparse_ = false;
  bool is_sheared_ = false;
};

}  // namespace

std::set<std::string> animated_names(const aiScene& scene) {
  std::set<std::string> names;
  for (const aiAnimation* take : std::span(scene.mAnimations, scene.mNumAnimations)) {
    for (const aiNodeAnim* channel : std::span(take->mChannels, take->mNumChannels))
      names.insert(node_and_part(*channel).first);
  }
  return names;
}

Result<anim::Bundle> read_takes(const aiScene& scene, const Nodes& nodes, const Warn& warn) {
  anim::Bundle bundle;
  std::vector<anim::Property> properties;
  std::set<std::string> names;
  for (const aiAnimation* take : std::span(scene.mAnimations, scene.mNumAnimations)) {
    std::string name =
        is_utf8(take->mName.C_Str()) ? take->mName.C_Str() : printable(take->mName.C_Str());
    while (name.empty() || !names.insert(name).second)
      name += fmt::format("#{}", bundle.clips.size());
    TakeReader reader(scene, *take, nodes);
    Result<anim::Clip> clip = reader.read(properties);
    if (!clip) return located("take " + quote(name), clip.error());
    if (reader.is_sparse()) {
      warn(
          fmt::format("take {}: keys that are frames apart are joined by straight lines, whatever "
                      "their tangents; export with the animation baked",
                      quote(name)));
    }
    if (reader.is_sheared())
      warn(fmt::format("take {}: shear from the way that scale is inherited is left out",
                       quote(name)));
    bundle.clips.push_back({std::move(name), std::make_shared<const anim::Clip>(*std::move(clip))});
  }
  Result<anim::Rig> rig = anim::Rig::create(nodes.joints(), std::move(properties));
  if (!rig) return rig.error();
  bundle.rigs.push_back({"", std::make_shared<const anim::Rig>(*std::move(rig))});
  return bundle;
}

}  // namespace posewire::fbx
