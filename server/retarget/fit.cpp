#include "server/retarget/fit.h"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>

#include "common/anim/bake/conform.h"
#include "common/anim/bake/root_motion.h"
#include "common/anim/data/joint_words.h"
#include "common/anim/eval/model_pose.h"
#include "common/base/text.h"

namespace posewire::retarget {
namespace {

// Exporters and re-imports differ by far less than these.
constexpr float kSameLength = 0.02F;  // A share.
constexpr float kSameAngle = 0.05F;   // Radians.

bool differ(const glm::vec3& first, const glm::vec3& second, float noise = 0) {
  return glm::distance(first, second) >
         kSameLength * std::max(glm::length(first), glm::length(second)) + noise;
}

// Compares the joints that two rigs share, as far as a clip cares.
class Comparison {
 public:
  Comparison(const anim::Clip& clip, const anim::Rig& source, const anim::Rig& rig)
      : clip_(clip),
        source_(source),
        rig_(rig),
        curves_(source.joints().size()),
        theirs_(at_rest(source)),
        ours_(at_rest(rig)) {
    for (const anim::JointCurves& curves : clip.joints) {
      if (const JointIndex joint = source.find_joint(curves.joint)) curves_[*joint] = &curves;
    }
    for (const anim::Joint& joint : rig.joints())
      noise_ = std::max(noise_, 1e-3F * glm::length(joint.rest.translation));
    const anim::JointSet keyed = [&] {
      anim::JointSet joints;
      for (std::size_t joint = 0; joint < curves_.size(); ++joint)
        joints[joint] = curves_[joint] != nullptr;
      return joints;
    }();
    moved_ = source.with_subtrees(keyed);
  }

  std::string first_difference() const {
    const std::vector<JointIndex> namesakes = namesakes_in(source_, rig_);
    for (std::size_t joint = 0; joint < namesakes.size(); ++joint) {
      if (!namesakes[joint] || !moved_[*namesakes[joint]] || stands_alone(*namesakes[joint]))
        continue;
      if (const std::string_view what = difference(*namesakes[joint], joint); !what.empty())
        return fmt::format("it was made for a rig with {}, as at {}", what,
                           quote(rig_.joints()[joint].name));
    }
    return {};
  }

 private:
  static std::vector<anim::ModelJoint> at_rest(const anim::Rig& rig) {
    std::vector<anim::ModelJoint> model(rig.joints().size());
    anim::local_to_model(rig, rig.rest_pose(), model);
    return model;
  }

  // A file of actions alone gets such joints, which say nothing of the rig that they are for.
  bool stands_alone(std::size_t joint) const {
    const auto parents = std::span(source_.layout().parents);
    return parents[joint] == anim::kNoParent &&
           std::ranges::count(parents, static_cast<int>(joint)) == 0;
  }

  std::string_view difference(std::size_t their_index, std::size_t our_index) const {
    const anim::Joint& theirs = source_.joints()[their_index];
    const anim::Joint& ours = rig_.joints()[our_index];
    const auto above = [](const anim::Joint& joint, const std::vector<anim::ModelJoint>& model) {
      return joint.parent == anim::kNoParent ? anim::ModelJoint()
                                             : model[static_cast<std::size_t>(joint.parent)];
    };
    const bool is_top =
        theirs.parent == anim::kNoParent || !moved_[static_cast<std::size_t>(theirs.parent)];
    if (is_top) {
      const anim::ModelJoint first = above(theirs, theirs_);
      const anim::ModelJoint second = above(ours, ours_);
      if (differ(glm::vec3(glm::length(first.basis[0])), glm::vec3(glm::length(second.basis[0]))))
        return "another scale";
      if (angle_between(first.rotation, second.rotation) > kSameAngle) return "other axes";
    }
    if (differ(theirs.rest.scale, ours.rest.scale)) return "another scale";
    // Where a joint that travels happens to rest says nothing of the body.
    const bool travels =
        curves_[their_index] != nullptr && anim::translation_moves(*curves_[their_index]);
    if (!travels && differ(theirs.rest.translation, ours.rest.translation, noise_))
      return "other proportions";
    const bool is_turned = angle_between(theirs.rest.rotation, ours.rest.rotation) > kSameAngle;
    // A whole body whose bones all agree is one skeleton. Files with no skin often store a frame of
    // the clip where its rest pose should be.
    constexpr std::size_t kWholeBody = 12;
    return is_turned && clip_.joints.size() < kWholeBody ? "another rest pose" : "";
  }

  const anim::Clip& clip_;
  const anim::Rig& source_;
  const anim::Rig& rig_;
  std::vector<const anim::JointCurves*> curves_;  // By the source's joint.
  std::vector<anim::ModelJoint> theirs_;
  std::vector<anim::ModelJoint> ours_;
  anim::JointSet moved_;
  float noise_ = 0;
};

bool keys_made_up_names(const anim::Clip& clip) {
  return std::ranges::any_of(clip.joints, anim::is_made_up_name, &anim::JointCurves::joint) ||
         std::ranges::any_of(clip.properties, anim::is_made_up_name, &anim::PropertyCurve::target);
}

}  // namespace

std::string Match::missing_in_brief() const {
  const std::size_t listed = std::min<std::size_t>(missing.size(), 4);
  std::string text = fmt::format("{}", fmt::join(std::span(missing).first(listed), ", "));
  if (listed < missing.size()) text += fmt::format(" and {} more", missing.size() - listed);
  return text;
}

Match match(const anim::Clip& clip, const anim::Rig& rig) {
  const anim::NameMatch names(rig, clip);
  Match result;
  for (const anim::JointCurves& curves : clip.joints) {
    if (!names.joint(curves.joint)) result.missing.push_back(quote(curves.joint));
  }
  for (const anim::PropertyCurve& keyed : clip.properties) {
    if (!names.property(keyed))
      result.missing.push_back(quote(keyed.property) + " of " + quote(keyed.target));
  }
  result.bound = clip.joints.size() + clip.properties.size() - result.missing.size();
  return result;
}

std::optional<std::size_t> home_of(const anim::Clip& clip, const anim::Bundle& bundle) {
  if (bundle.rigs.size() < 2)
    return bundle.rigs.empty() ? std::nullopt : std::optional<std::size_t>(0);
  const auto first = match(clip, *bundle.rigs[0].rig);
  // A place may hold a thousand rigs, and its main one is the first.
  constexpr std::size_t kMostTried = 16;
  const auto rigs =
      std::span(bundle.rigs)
          .first(first.missing.empty() ? 1 : std::min(bundle.rigs.size(), kMostTried));
  return std::ranges::max_element(
             rigs, {}, [&](const auto& named) { return match(clip, *named.rig).bound; }) -
         rigs.begin();
}

std::vector<JointIndex> namesakes_in(const anim::Rig& source, const anim::Rig& target) {
  std::vector<std::string_view> names;
  for (const anim::Joint& joint : source.joints()) {
    if (!anim::is_made_up_name(joint.name)) names.emplace_back(joint.name);
  }
  const anim::NameMatch matched(target, names);
  std::vector<JointIndex> namesakes(target.joints().size());
  for (const std::string_view name : names) {
    if (const JointIndex joint = matched.joint(name)) namesakes[*joint] = source.find_joint(name);
  }
  return namesakes;
}

std::shared_ptr<const anim::Clip> without_made_up_names(std::shared_ptr<const anim::Clip> clip,
                                                        const anim::Rig& rig) {
  const auto binds = [&](const std::string& name) {
    return anim::is_made_up_name(name) && rig.find_joint(name);
  };
  if (std::ranges::none_of(clip->joints, binds, &anim::JointCurves::joint) &&
      std::ranges::none_of(clip->properties, binds, &anim::PropertyCurve::target))
    return clip;
  anim::Clip rest = *clip;
  std::erase_if(rest.joints, [&](const anim::JointCurves& curves) { return binds(curves.joint); });
  std::erase_if(rest.properties,
                [&](const anim::PropertyCurve& keyed) { return binds(keyed.target); });
  return std::make_shared<const anim::Clip>(std::move(rest));
}

std::string misfit(const anim::Clip& clip, const anim::Rig* source, const anim::Rig& rig) {
  if (source != nullptr && *source == rig) return {};
  const Match found = match(clip, rig);
  // A rig with no fingers can still play a body's clip, so it is few only if most of each is left
  // out.
  if (found.bound < found.missing.size() && 2 * found.bound <= rig.joints().size())
    return fmt::format("the rig has only {} of the {} things that it keys, and lacks {}",
                       found.bound, found.bound + found.missing.size(), found.missing_in_brief());
  if (source == nullptr) return {};
  if (keys_made_up_names(clip))
    return "its joints with no names cannot be matched to another file's";
  return Comparison(clip, *source, rig).first_difference();
}

bool plays_as_it_is(const anim::Clip& clip, const anim::Rig& source, const anim::Rig& rig) {
  if (clip.always_retarget) return false;
  if (source == rig) return true;
  const anim::NameMatch names(rig, clip);
  // A joint that is left out must not be carrying one that is not.
  anim::JointSet lacking;
  anim::JointSet bound;
  for (const anim::JointCurves& curves : clip.joints) {
    if (const JointIndex joint = source.find_joint(curves.joint))
      (names.joint(curves.joint) ? bound : lacking).set(*joint);
  }
  return (bound.any() || clip.joints.empty()) && (source.with_subtrees(lacking) & bound).none() &&
         misfit(clip, &source, rig).empty();
}

}  // namespace posewire::retarget
