#include "tools/view/frame.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>

namespace posewire::view {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint16_t kGhostFlag = 1;
constexpr std::uint16_t kScaledFlag = 2;

struct PoseHead {
  std::uint32_t character;
  std::uint16_t flags;
  std::uint16_t looks;
  Position root;
};
static_assert(sizeof(PoseHead) == 32);

template <typename Plain>
void append(std::string& out, const Plain& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// Appends one value for each joint.
template <typename Convert>
void append_each(std::string& out, std::span<const WorldTransform> joints, Convert convert) {
  constexpr std::size_t kSize = sizeof(convert(joints.front()));
  std::size_t place = out.size();
  out.resize(place + kSize * joints.size());
  for (const WorldTransform& joint : joints) {
    const auto value = convert(joint);
    std::memcpy(&out[place], &value, kSize);
    place += kSize;
  }
}

std::int16_t to_fixed(float unit) {
  constexpr float kOne = 32767;
  return std::abs(unit) < 1.00001F ? static_cast<std::int16_t>(unit * kOne) : std::int16_t{0};
}

bool is_scaled(const WorldTransform& joint) {
  const Vec3& scale = joint.scale;
  return std::abs(scale.x - 1) + std::abs(scale.y - 1) + std::abs(scale.z - 1) > 1e-3F;
}

}  // namespace

void Frame::add_character(std::string_view name, const Model& model, const Posed& posed) {
  cast_.push_back({name, &model});
  add_pose(posed, 0);
}

void Frame::add_ghost(const Posed& posed) {
  add_pose(posed, kGhostFlag);
}

void Frame::add_pose(const Posed& posed, std::uint16_t flags) {
  std::string looks;
  PoseHead head{static_cast<std::uint32_t>(cast_.size() - 1), flags, 0, posed.root};
  cast_.back().model->for_each_changed_look(posed.properties,
                                            [&](std::size_t joint, const Look& look) {
                                              append(looks, static_cast<float>(joint));
                                              append(looks, look.values);
                                              ++head.looks;
                                            });
  const bool scaled = std::ranges::any_of(posed.joints, is_scaled);
  if (scaled) head.flags |= kScaledFlag;

  append(poses_, head);
  append_each(poses_, posed.joints, [&](const WorldTransform& joint) {
    return to_plain(glm::vec3(to_glm(joint.position) - to_glm(posed.root)));
  });
  append_each(poses_, posed.joints, [](const WorldTransform& joint) {
    const Quat& q = joint.rotation;
    return std::array{to_fixed(q.x), to_fixed(q.y), to_fixed(q.z), to_fixed(q.w)};
  });
  if (scaled)
    append_each(poses_, posed.joints, [](const WorldTransform& joint) { return joint.scale; });
  poses_ += looks;
}

std::string Frame::version() const {
  constexpr std::size_t kPrime = 1'000'003;
  const std::hash<std::string_view> hash;
  std::size_t all = about_ != nullptr ? std::hash<json::Json>()(*about_) : 0;
  for (const Member& member : cast_)
    all = (all * kPrime + hash(member.name)) * kPrime + member.model->hash();
  return std::to_string(all);
}

json::Json Frame::catalog() const {
  json::Json rigs = json::Json::array();
  json::Json characters = json::Json::array();
  std::map<std::size_t, std::size_t> rig_by_hash;
  for (const Member& member : cast_) {
    const auto [rig, is_new] = rig_by_hash.emplace(member.model->hash(), rig_by_hash.size());
    if (is_new) rigs.push_back(member.model->json());
    characters.push_back({{"name", member.name}, {"rig", rig->second}});
  }
  return {{"about", about_ != nullptr ? *about_ : json::Json::object()},
          {"rigs", std::move(rigs)},
          {"characters", std::move(characters)}};
}

std::string Frame::finish(std::string_view known_version) const {
  const std::string current = version();
  json::Json object = state_;
  object["version"] = current;
  if (current != known_version) object["catalog"] = catalog();
  std::string text = json::dump(std::move(object));
  text.resize((text.size() + 3) / 4 * 4, ' ');

  std::string out;
  out.reserve(sizeof(std::uint32_t) + text.size() + poses_.size());
  append(out, static_cast<std::uint32_t>(text.size()));
  return std::move(out.append(text).append(poses_));
}

}  // namespace posewire::view
