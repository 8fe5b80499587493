#include "tools/view/frame.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace posewire::view {
namespace {

constexpr std::uint16_t kGhostFlag = 1;
constexpr std::uint16_t kScaledFlag = 2;
constexpr std::uint16_t kLocalFlag = 4;

struct PoseHead {
  std::uint32_t character;
  std::uint16_t flags;
  std::uint16_t looks;
  std::uint32_t shapes;
  std::uint32_t targets;
  Position root;
};
static_assert(sizeof(PoseHead) == 40);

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

void append_shape(std::string& out, const room::PlacedShape& shape, const Placement& root) {
  glm::mat3 axes = shape.axes;
  if (glm::determinant(axes) < 0) axes[0] = -axes[0];  // Mirrored, it is the same shape.
  append_plain(out, to_plain(glm::vec3(shape.centre - root.position)));
  append_plain(out, to_plain(glm::normalize(glm::quat_cast(axes))));
  append_plain(out, to_plain(2.0F * (shape.half_size + shape.radius)));
  append_plain(out, shape.radius);
}

// Gives how many it added. The kinds are those of anim::Constraint, and then a pole.
std::uint32_t append_targets(std::string& out, const anim::Constraint& constraint,
                             const glm::vec3& joint, const Placement& root) {
  constexpr int kPole = 3;
  const auto add = [&](int kind, std::uint16_t tied_to, const glm::vec3& place) {
    append_plain(
        out, std::array{static_cast<float>(kind), static_cast<float>(tied_to), constraint.weight});
    append_plain(out, to_plain(root.rotation * place));
  };
  glm::vec3 target = constraint.target;
  if (constraint.kind == anim::Constraint::Kind::kPlant) {
    // What it has is a plane, on which the place under the foot is shown.
    const float rise = -(target.x * joint.x + target.z * joint.z) / std::max(target.y, 0.01F);
    target = {joint.x, constraint.amount + rise, joint.z};
  }
  add(static_cast<int>(constraint.kind), constraint.joint, target);
  if (constraint.has_pole) add(kPole, constraint.middle, constraint.direction);
  return constraint.has_pole ? 2 : 1;
}

void append_local_pose(std::string& out, const anim::Rig& rig, const Posed& posed) {
  append_plain(out, to_plain(posed.root.rotation));
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint)
    append_plain(out,
                 to_plain(anim::local_transform(rig.joints()[joint], posed.pose.joint(joint))));
  for (const float value : posed.pose.properties().first(rig.properties().size()))
    append_plain(out, value);
}

}  // namespace

void Frame::add_character(std::string_view name, const Model& model, const Posed& posed) {
  cast_.push_back({name, &model});
  add_pose(posed, model.mesh() ? kLocalFlag : 0);
}

void Frame::add_ghost(const Posed& posed) {
  add_pose(posed, kGhostFlag);
}

void Frame::add_pose(const Posed& posed, std::uint16_t flags) {
  const Model& model = *cast_.back().model;
  const Placement& root = posed.root;
  model_.resize(model.rig()->joints().size());
  anim::local_to_model(*model.rig(), posed.pose, model_);
  world_.clear();
  for (const anim::ModelJoint& joint : model_)
    world_.push_back(anim::to_world({.rotation = root.rotation}, joint));

  // What follows the joints comes first here, since the head counts it.
  std::string tail;
  PoseHead head{
      static_cast<std::uint32_t>(cast_.size() - 1), flags, 0, 0, 0, to_plain(root.position)};
  model.for_each_changed_look(posed.pose.properties(), [&](std::size_t joint, const Look& look) {
    append_plain(tail, static_cast<float>(joint));
    append_plain(tail, look.values);
    ++head.looks;
  });
  if (posed.shapes != nullptr) {
    posed.shapes->place(root, model_, shapes_);
    std::erase_if(shapes_, [](const room::PlacedShape& shape) { return shape.radius < 0; });
    for (const room::PlacedShape& shape : shapes_) append_shape(tail, shape, root);
    head.shapes = static_cast<std::uint32_t>(shapes_.size());
  }
  for (const anim::Constraint& constraint : posed.constraints)
    head.targets += append_targets(tail, constraint, model_[constraint.joint].position, root);
  const bool scaled = std::ranges::any_of(world_, is_scaled);
  if (scaled) head.flags |= kScaledFlag;

  append_plain(poses_, head);
  append_each(poses_, world_, [](const WorldTransform& joint) {
    return to_plain(glm::vec3(to_glm(joint.position)));
  });
  append_each(poses_, world_, [](const WorldTransform& joint) {
    const Quat& q = joint.rotation;
    return std::array{to_fixed(q.x), to_fixed(q.y), to_fixed(q.z), to_fixed(q.w)};
  });
  if (scaled) append_each(poses_, world_, [](const WorldTransform& joint) { return joint.scale; });
  poses_ += tail;
  if ((flags & kLocalFlag) != 0) append_local_pose(poses_, *model.rig(), posed);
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
    if (is_new) {
      rigs.push_back(member.model->json());
      rigs.back()["id"] = std::to_string(member.model->hash());
    }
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
  append_plain(out, static_cast<std::uint32_t>(text.size()));
  return std::move(out.append(text).append(poses_));
}

}  // namespace posewire::view
