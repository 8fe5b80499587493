// Each joint is first swung so that, at rest, it points at its children as its namesake does. From
// there it turns as its namesake does. All of that is in model space, so neither the bones' axes
// nor the joints above the top one matter.
#include <algorithm>

#include "common/anim/bake/root_motion.h"
#include "common/anim/eval/two_bone.h"
#include "server/retarget/transfer.h"

namespace posewire::retarget {
namespace {

class NamedTransfer {
 public:
  explicit NamedTransfer(const Transfer& transfer)
      : source_(transfer.source),
        take_(transfer.take),
        target_(transfer.target),
        namesakes_(transfer.namesakes),
        above_(target_.size()),
        offsets_(target_.size(), kNoRotation) {
    std::vector<std::vector<Offset>> bones(target_.size());
    float their_length = 0;
    float our_length = 0;
    for (std::size_t joint = 0; joint < target_.size(); ++joint) {
      const int parent = target_.rig().joints()[joint].parent;
      if (parent == anim::kNoParent) continue;
      const auto above = static_cast<std::size_t>(parent);
      above_[joint] = namesakes_[above] ? above : above_[above];
      if (!namesakes_[joint] || !above_[joint]) continue;
      const Offset bone{rest_of(source_, *namesakes_[joint], *namesakes_[*above_[joint]]),
                        rest_of(target_, joint, *above_[joint])};
      // A joint that slides has no bone above it, only a place where it starts.
      if (slides(*namesakes_[joint]) ||
          !std::isnormal(glm::length(bone.theirs) * glm::length(bone.ours)))
        continue;
      bones[*above_[joint]].push_back(bone);
      their_length += glm::length(bone.theirs);
      our_length += glm::length(bone.ours);
    }
    if (their_length > 0) scale_ = our_length / their_length;
    for (std::size_t joint = 0; joint < target_.size(); ++joint) {
      if (above_[joint]) offsets_[joint] = offsets_[*above_[joint]];
      align(bones[joint], offsets_[joint]);
      if (namesakes_[joint]) choose_keys(joint);
    }
  }

  Result<Transferred> run() {
    auto joints = write_curves(take_, target_, keyed_, [this](const Stance& from, Stance& to) {
      for (std::size_t joint = 0; joint < target_.size(); ++joint) pose(joint, from, to);
    });
    if (!joints) return joints.error();
    for (std::size_t joint = 0; joint < target_.size(); ++joint) {
      if (namesakes_[joint]) copy_scale(joint, *joints);
    }
    return Transferred{*std::move(joints), glm::mat3(scale_)};
  }

 private:
  struct Offset {
    glm::vec3 theirs, ours;
  };

  static glm::vec3 rest_of(const Skeleton& skeleton, std::size_t joint, std::size_t above) {
    return skeleton.rest().pivots[joint] - skeleton.rest().pivots[above];
  }

  bool slides(std::size_t joint) const {
    return take_.shifts(joint) && anim::translation_moves(*take_.curves(joint));
  }

  // One child sets the direction. With several, a little at a time toward each finds the best fit.
  static void align(std::span<const Offset> bones, glm::quat& turn) {
    const int rounds = bones.size() > 1 ? 32 : 1;
    for (int round = 0; round < rounds && !bones.empty(); ++round) {
      glm::quat sum(0, 0, 0, 0);
      for (const auto& [theirs, ours] : bones) sum += anim::swing(turn * ours, theirs);
      turn = glm::normalize(glm::normalize(sum) * turn);
    }
  }

  // The source's joints that the target lacks act through the next one down that it has.
  void choose_keys(std::size_t joint) {
    const int top = above_[joint] ? static_cast<int>(*namesakes_[*above_[joint]]) : anim::kNoParent;
    const std::size_t own = *namesakes_[joint];
    for (auto each = static_cast<int>(own); each > top;) {
      const auto index = static_cast<std::size_t>(each);
      if (take_.turns(index)) keyed_.turned.set(joint);
      if (take_.shifts(index) || (!above_[joint] && index != own && take_.turns(index)))
        keyed_.shifted.set(joint);
      each = source_.rig().joints()[index].parent;
    }
  }

  // A capture's top joint rests at the origin, and its keys are its whole position.
  glm::vec3 place_of_top(std::size_t joint, const Stance& from) const {
    const glm::vec3 rest = source_.rest().pivots[*namesakes_[joint]];
    const glm::vec3 gone = (from.pivots[*namesakes_[joint]] - rest) * scale_;
    const bool is_absolute =
        rest == glm::vec3(0) && gone_at_start_ > 0.5F * glm::length(target_.rest().pivots[joint]);
    return is_absolute ? gone : target_.rest().pivots[joint] + gone;
  }

  void pose(std::size_t joint, const Stance& from, Stance& to) {
    const glm::quat above = target_.parent_turn(to, joint);
    to.turns[joint] =
        keyed_.turned[joint] ? from.turns[*namesakes_[joint]] * offsets_[joint] : above;
    if (keyed_.shifted[joint] && !above_[joint]) {
      if (gone_at_start_ < 0)
        gone_at_start_ = glm::length(from.pivots[*namesakes_[joint]]) * scale_;
      return target_.move_to(to, joint, place_of_top(joint, from));
    }
    if (keyed_.shifted[joint]) {
      const std::size_t own = *namesakes_[joint];
      to.shifts[joint] =
          glm::conjugate(above) * source_.parent_turn(from, own) * from.shifts[own] * scale_;
    }
    target_.place(to, joint);
  }

  void copy_scale(std::size_t joint, std::vector<anim::JointCurves>& joints) const {
    const anim::JointCurves* curves = take_.curves(*namesakes_[joint]);
    const glm::vec3 factor = target_.rig().joints()[joint].rest.scale /
                             source_.rig().joints()[*namesakes_[joint]].rest.scale;
    for (std::uint8_t axis = 0; curves != nullptr && axis < 3; ++axis) {
      if (curves->scale[axis].empty()) continue;
      anim::ScalarCurve& scale = curves_for(joints, target_.rig().joints()[joint].name).scale[axis];
      scale = curves->scale[axis];
      if (std::isnormal(factor[axis])) multiply(scale, factor[axis]);
    }
  }

  const Skeleton& source_;
  Take& take_;
  const Skeleton& target_;
  std::span<const JointIndex> namesakes_;
  std::vector<JointIndex> above_;   // By the target's joint: the nearest above that has a namesake.
  std::vector<glm::quat> offsets_;  // What swings each into the source's rest pose.
  float scale_ = 1;
  float gone_at_start_ = -1;
  Keyed keyed_;
};

}  // namespace

Result<Transferred> transfer_by_name(const Transfer& transfer) {
  return NamedTransfer(transfer).run();
}

}  // namespace posewire::retarget
