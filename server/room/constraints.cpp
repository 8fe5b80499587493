#include "server/room/constraints.h"

#include <algorithm>

#include "common/anim/eval/model_pose.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/physics/scenery.h"
#include "server/retarget/bones.h"

namespace posewire::room {
namespace {

using retarget::Part;
using retarget::Side;

constexpr float kNoLimit = 4;  // Over half a turn.

std::uint16_t narrow(std::size_t joint) {
  return static_cast<std::uint16_t>(joint);
}

glm::vec3 rest_position(const anim::Rig& rig, std::size_t joint) {
  return anim::model_joint(rig, rig.rest_pose(), joint).position;
}

glm::vec3 facing_of(const anim::Rig& rig, const retarget::Humanoid& body) {
  const auto left = body.at(Side::kLeft, Part::kUpperLeg);
  const auto right = body.at(Side::kRight, Part::kUpperLeg);
  if (!left || !right) return {0, 0, 1};
  const glm::vec3 forward =
      glm::cross(rest_position(rig, *left) - rest_position(rig, *right), {0, 1, 0});
  return glm::length(forward) > 0 ? glm::normalize(forward) : glm::vec3(0, 0, 1);
}

// A humanoid's limb may have a wrist or twist joints in it, which then go along with their bone.
bool find_humanoid_limb(const anim::Rig& rig, anim::Constraint& limb) {
  const retarget::Humanoid body = retarget::humanoid_of(rig);
  for (const Side side : retarget::kSides) {
    for (const bool is_arm : {true, false}) {
      const auto upper = body.at(side, is_arm ? Part::kUpperArm : Part::kUpperLeg);
      const auto middle = body.at(side, is_arm ? Part::kLowerArm : Part::kLowerLeg);
      if (!upper || !middle || !anim::is_below(rig, limb.joint, *middle)) continue;
      limb.upper = narrow(*upper);
      limb.middle = narrow(*middle);
      // Knees go forward, and elbows back and down.
      limb.direction = is_arm ? glm::vec3(0, -1, 0) - facing_of(rig, body) : facing_of(rig, body);
      return true;
    }
  }
  return false;
}

Status find_limb(const anim::Rig& rig, anim::Constraint& limb) {
  const std::span<const anim::Joint> joints = rig.joints();
  const std::string& name = joints[limb.joint].name;
  if (!find_humanoid_limb(rig, limb)) {
    const int middle = joints[limb.joint].parent;
    const int upper =
        middle == anim::kNoParent ? middle : joints[static_cast<std::size_t>(middle)].parent;
    if (upper == anim::kNoParent)
      return invalid("joint {} is not the end of two bones: it needs two joints above it",
                     quote(name));
    limb.upper = static_cast<std::uint16_t>(upper);
    limb.middle = static_cast<std::uint16_t>(middle);
    limb.direction = {0, 0, 1};
  }
  const auto pivot = [&](std::size_t joint) {
    const anim::ModelJoint space = anim::space_of(rig, rig.rest_pose(), joint);
    return space.position + space.basis * joints[joint].rest.translation;
  };
  constexpr float kShortestBone = 1e-4F;
  const bool has_upper = glm::distance(pivot(limb.upper), pivot(limb.middle)) > kShortestBone;
  if (has_upper &&
      glm::distance(pivot(limb.middle), rest_position(rig, limb.joint)) > kShortestBone)
    return {};
  return invalid("joint {} is not the end of two bones: {} has no length", quote(name),
                 quote(joints[has_upper ? limb.middle : limb.upper].name));
}

Result<std::vector<std::string>> humanoid_feet(const anim::Rig& rig) {
  const retarget::Humanoid body = retarget::humanoid_of(rig);
  if (!body.has_legs()) return invalid("the rig is not a humanoid, so its feet must be named");
  const auto foot = [&](Side side) { return rig.joints()[*body.at(side, Part::kFoot)].name; };
  return std::vector{foot(Side::kLeft), foot(Side::kRight)};
}

}  // namespace

const Constraints::Entry* Constraints::find(Kind kind, std::size_t joint) const {
  const auto found = std::ranges::find(entries_, std::pair(kind, narrow(joint)),
                                       [](const Entry& entry) { return entry.shape.order(); });
  return found != entries_.end() ? &*found : nullptr;
}

bool Constraints::has_feet() const {
  return !entries_.empty() && entries_.front().shape.kind == Kind::kPlant;
}

Result<Constraints::Entry> Constraints::limb_entry(Kind kind, std::string_view joint,
                                                   const anim::Rig& rig) const {
  const Result<std::size_t> index = rig.require_joint(joint);
  if (!index) return index.error();
  if (const Entry* known = find(kind, *index)) return *known;
  Entry entry{.shape = {.kind = kind, .joint = narrow(*index)}};
  if (const Status found = find_limb(rig, entry.shape); !found) return found.error();
  return entry;
}

Result<bool> Constraints::commit(std::span<Entry> changed, float weight, double fade,
                                 const Context& context) {
  const auto is_new = [&](const Entry& entry) {
    return find(entry.shape.kind, entry.shape.joint) == nullptr;
  };
  const auto added = static_cast<std::size_t>(std::ranges::count_if(changed, is_new));
  if (weight > 0 && added > 0 && entries_.size() + added > context.most) {
    return make_error(ErrorCode::kLimit,
                      "the character is at its limit of {} constraints, each of which takes the "
                      "place of {} of its {} parameters",
                      context.most, limits::kParametersPerConstraint, limits::kParameters);
  }
  bool cuts = false;
  for (Entry& entry : changed) {
    if (weight == 0 && is_new(entry)) continue;
    // A game gives the target anew in every tick, and that must not keep the fade from ending.
    if (weight != entry.weight.to || fade == 0) {
      cuts = cuts || (fade == 0 && entry.weight.at(context.now) == 0) || (fade == 0 && weight == 0);
      entry.weight.time_scale = context.time_scale;
      entry.weight = entry.weight.toward(weight, context.now, from_seconds(fade));
    }
    const auto place = std::ranges::lower_bound(
        entries_, entry.shape.order(), {}, [](const Entry& known) { return known.shape.order(); });
    if (is_new(entry)) {
      entries_.insert(place, entry);
    } else {
      *place = entry;
    }
  }
  return cuts;
}

Result<bool> Constraints::set(const Reach& reach, const Context& context) {
  Result<Entry> entry = limb_entry(Kind::kReach, reach.joint, context.rig);
  if (!entry) return entry.error();
  if (reach.target) {
    entry->target = to_glm(*reach.target);
    entry->shape.has_pole = reach.pole.has_value();
    entry->shape.has_rotation = reach.rotation.has_value();
  } else if (reach.weight > 0 && find(Kind::kReach, entry->shape.joint) == nullptr) {
    return invalid("it needs a target");
  }
  if (reach.pole) entry->pole = to_glm(*reach.pole);
  if (reach.rotation) entry->rotation = glm::normalize(to_glm(*reach.rotation));
  entry->shape.has_pole |= reach.pole.has_value();
  entry->shape.has_rotation |= reach.rotation.has_value();
  return commit({&*entry, 1}, reach.weight, reach.fade, context);
}

Result<bool> Constraints::set(const Look& look, const Context& context) {
  const anim::Rig& rig = context.rig;
  const Result<std::size_t> joint = rig.require_joint(look.joint);
  if (!joint) return joint.error();
  const Entry* known = find(Kind::kLook, *joint);
  if (known == nullptr && !look.target && look.weight > 0) return invalid("it needs a target");
  Entry entry =
      known != nullptr ? *known : Entry{.shape = {.kind = Kind::kLook, .joint = narrow(*joint)}};
  if (!look.target) return commit({&entry, 1}, look.weight, look.fade, context);

  entry.shape.upper = entry.shape.joint;
  for (std::uint32_t count = 1; count < look.chain; ++count) {
    const int parent = rig.joints()[entry.shape.upper].parent;
    if (parent == anim::kNoParent)
      return invalid("the chain is {} joints, but {} has only {} above it", look.chain,
                     quote(look.joint), count - 1);
    entry.shape.upper = static_cast<std::uint16_t>(parent);
  }
  entry.target = to_glm(*look.target);
  entry.chain = look.chain;
  entry.forward = look.forward.value_or(Vec3{0, 0, 1});
  const glm::mat3 rest = anim::model_joint(rig, rig.rest_pose(), *joint).basis;
  entry.shape.direction =
      glm::normalize(glm::inverse(glm::dmat3(rest)) * glm::dvec3(to_glm(entry.forward)));
  if (!in_range(entry.shape.direction))
    return invalid("joint {} is scaled to nothing at rest", quote(look.joint));
  entry.shape.amount = std::min(look.limit.value_or(kNoLimit), kNoLimit);
  return commit({&entry, 1}, look.weight, look.fade, context);
}

Result<bool> Constraints::set(const Plant& plant, const Context& context) {
  std::vector<Entry> feet;
  for (const Entry& entry : entries_) {
    if (plant.feet.empty() && entry.shape.kind == Kind::kPlant) feet.push_back(entry);
  }
  const bool guesses = plant.feet.empty() && feet.empty() && plant.weight > 0;
  const Result<std::vector<std::string>> names = guesses ? humanoid_feet(context.rig) : plant.feet;
  if (!names) return names.error();
  for (const std::string& name : *names) {
    const Result<Entry> foot = limb_entry(Kind::kPlant, name, context.rig);
    if (!foot) return foot.error();
    const auto same_leg = [&](const Entry& other) {
      return other.shape.middle == foot->shape.middle;
    };
    if (std::ranges::any_of(feet, same_leg))
      return invalid("foot {} is on the leg of another", quote(name));
    feet.push_back(*foot);
  }
  return commit(feet, plant.weight, plant.fade, context);
}

void Constraints::set_time_scale(RoomTime now, float scale) {
  for (Entry& entry : entries_) entry.weight = entry.weight.rescaled(now, scale);
}

// The clips take the ground to be flat and at the root. This finds how far above that it really is.
void Constraints::find_ground(Entry& foot, const Step& step,
                              const physics::Environment& environment, anim::Constraint& out) {
  constexpr double kHighestStep = 0.7;  // In legs, up or down.
  constexpr double kSteepest = 0.5;     // The cosine of a slope that a foot still lies on.
  constexpr double kClimbRate =
      2.5;  // Legs a second: a stair in the time that a foot swings over it.
  const glm::vec3 knee = rest_position(step.rig, out.middle);
  const double leg = glm::distance(rest_position(step.rig, out.upper), knee) +
                     glm::distance(knee, rest_position(step.rig, out.joint));
  const double range = kHighestStep * leg;
  const glm::dvec3 up = glm::normalize(glm::dvec3(step.root.rotation * glm::vec3(0, 1, 0)));
  const glm::vec3 ankle = anim::model_joint(step.rig, *step.clips, out.joint).position;
  const glm::dvec3 flat =
      step.root.position + glm::dvec3(step.root.rotation * glm::vec3(ankle.x, 0, ankle.z));

  std::optional<double> height;
  glm::dvec3 normal = up;
  if (environment.ground && up.y > kSteepest &&
      std::abs(*environment.ground - flat.y) <= range * up.y) {
    height = (*environment.ground - flat.y) / up.y;
    normal = {0, 1, 0};
  }
  // A ray that starts inside a solid has met a wall, and not a step.
  const auto hit =
      environment.scenery->cast(flat + up * range, -up, range - height.value_or(-range));
  if (hit && hit->distance > 0) {
    height = range - hit->distance;
    normal = glm::dot(hit->normal, up) > kSteepest ? hit->normal : up;
  }

  Foothold now{flat + up * height.value_or(0), normal};
  if (foot.foothold && !step.teleported) {
    const Foothold& last = *foot.foothold;
    const double behind = last.lag + glm::dot(last.point - now.point, last.normal) /
                                         std::max(glm::dot(last.normal, up), kSteepest);
    const double climb = kClimbRate * leg * step.seconds;
    // With nothing under it, it goes along with the root.
    if (height) now.lag = std::clamp(behind - std::clamp(behind, -climb, climb), -range, range);
  }
  foot.foothold = now;
  // A plane, and not a height, stays right wherever the foot swings between ticks.
  out.target = glm::conjugate(step.root.rotation) * glm::vec3(normal);
  out.amount = static_cast<float>(height.value_or(0) + now.lag) +
               (out.target.x * ankle.x + out.target.z * ankle.z) / out.target.y;
}

void Constraints::step(const Step& step, const physics::Environment& environment,
                       std::vector<anim::Constraint>& out) {
  std::erase_if(entries_, [&](const Entry& entry) {
    return entry.weight.to == 0 && entry.weight.at(step.now) == 0;
  });
  const glm::quat back = glm::conjugate(step.root.rotation);
  const auto in_model = [&](const glm::dvec3& place) {
    return back * glm::vec3(place - step.root.position);
  };
  out.clear();
  for (Entry& entry : entries_) {
    anim::Constraint& constraint = out.emplace_back(entry.shape);
    constraint.weight = std::clamp(entry.weight.at(step.now), 0.0F, 1.0F);
    if (constraint.kind == Kind::kPlant) {
      find_ground(entry, step, environment, constraint);
      continue;
    }
    constraint.target = in_model(entry.target);
    if (constraint.has_pole) constraint.direction = in_model(entry.pole);
    if (constraint.has_rotation) constraint.rotation = back * entry.rotation;
  }
}

void Constraints::save(const std::string& character, const anim::Rig& rig, RoomTime now,
                       std::vector<Command>& out) const {
  for (const Entry& entry : entries_) {
    const anim::Constraint& shape = entry.shape;
    const std::string& joint = rig.joints()[shape.joint].name;
    const auto add = [&](float weight, double fade) {
      if (shape.kind == Kind::kPlant) {
        out.emplace_back(Plant{character, {joint}, weight, fade});
      } else if (shape.kind == Kind::kLook) {
        out.emplace_back(Look{character, joint, to_plain(entry.target), entry.forward, entry.chain,
                              shape.amount, weight, fade});
      } else {
        Reach reach{character, joint, to_plain(entry.target), {}, {}, weight, fade};
        if (shape.has_pole) reach.pole = to_plain(entry.pole);
        if (shape.has_rotation) reach.rotation = to_plain(entry.rotation);
        out.emplace_back(std::move(reach));
      }
    };
    add(std::clamp(entry.weight.at(now), 0.0F, 1.0F), 0);
    if (entry.weight.end() > now) add(entry.weight.to, to_seconds(entry.weight.left_at(now)));
  }
}

}  // namespace posewire::room
