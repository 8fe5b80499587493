#include "common/anim/eval/composer.h"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace posewire::anim {
namespace {

bool is_plain(const Layer& layer) {
  return layer.samples == 1 && !(layer.model_space && layer.mask != nullptr);
}

// The strip numbers of a rotation's four rows, as they follow one another in a pose.
struct RotationStrips {
  explicit RotationStrips(const Pose& pose)
      : per_row(pose.stride() / Pose::kLanes), first(Pose::kQx * per_row) {}

  std::size_t per_row;
  std::size_t first;
};

// Fills in a still's values. A baked rotation keeps its four strips together.
void bake_values(const Pose& pose, BakedClip& out) {
  const std::size_t count = pose.values().size() / Pose::kLanes;
  const RotationStrips rotations(pose);
  out.times = {0, kInfinity};
  out.sources.resize(count);
  out.strips.resize(count);
  std::memcpy(out.strips.data(), pose.values().data(), pose.values().size_bytes());
  for (std::size_t strip = 0; strip < count; ++strip)
    out.sources[strip] = {static_cast<std::uint32_t>(strip)};
  for (std::size_t block = 0; block < rotations.per_row; ++block) {
    const std::size_t place = rotations.first + 4 * block;
    out.sources[rotations.first + block] = {static_cast<std::uint32_t>(place)};
    for (std::size_t row = 0; row < 4; ++row) {
      const std::size_t strip = rotations.first + row * rotations.per_row + block;
      std::memcpy(&out.strips[place + row], &pose.values()[strip * Pose::kLanes], sizeof(Strip));
    }
  }
}

// A still keys whatever any of its samples keys, even one that has no share at present. Otherwise a
// channel would jump to the tracks below as that sample's share reached 0.
void bake_coverage(std::span<const Layer> samples, BakedClip& out) {
  const BakedClip& first = samples[0].clip->baked();
  out.flags.assign(first.flags.size(), {0, ~std::uint64_t{0}});
  for (const Layer& sample : samples) {
    const std::vector<StripFlags>& flags = sample.clip->baked().flags;
    for (std::size_t word = 0; word < flags.size(); ++word) {
      if (sample.share > 0) out.flags[word].departs |= flags[word].departs;
      out.flags[word].partial &= flags[word].partial;
    }
  }
  out.keyed_from.resize(first.keyed_from.size());
  for (std::size_t strip = 0; strip < out.keyed_from.size(); ++strip) {
    Strip keyed{};
    if ((out.flags[strip / 64].partial >> (strip % 64) & 1) != 0) {
      keyed.lanes.fill(kInfinity);
      for (const Layer& sample : samples) {
        const Strip& own = sample.clip->baked().keyed_from[strip];
        for (std::size_t lane = 0; lane < Pose::kLanes; ++lane)
          keyed.lanes[lane] = std::min(keyed.lanes[lane], own.lanes[lane] - sample.time);
      }
    }
    out.keyed_from[strip] = keyed;
  }
}

// What a joint's animated rotation is multiplied by on the left to reach model space.
glm::quat frame_of(const Rig& rig, const Pose& pose, std::size_t joint) {
  glm::quat frame = rig.joints()[joint].pre.rotation;
  for (int above = rig.joints()[joint].parent; above != kNoParent;) {
    const Joint& parent = rig.joints()[static_cast<std::size_t>(above)];
    frame = parent.pre.rotation * pose.joint(static_cast<std::size_t>(above)).rotation *
            parent.post.rotation * frame;
    above = parent.parent;
  }
  return frame;
}

glm::quat model_rotation(const Rig& rig, const Pose& pose, std::size_t joint) {
  return frame_of(rig, pose, joint) * pose.joint(joint).rotation;
}

void set_rotation(Pose& pose, std::size_t joint, const glm::quat& rotation) {
  Trs transform = pose.joint(joint);
  transform.rotation = glm::normalize(rotation);
  pose.set_joint(joint, transform);
}

}  // namespace

Layer Composer::flatten(const Rig& rig, std::span<const Layer> samples) {
  if (stills_used_ == stills_.size()) stills_.emplace_back();
  Still& still = stills_[stills_used_++];

  // Tied layers whose weights add up to 1 are the mix: what one does not key goes to the rest pose.
  std::array<Layer, 3> mixed;
  std::size_t count = 0;
  for (const Layer& sample : samples) {
    if (sample.share > 0 && count < mixed.size())
      mixed[count++] = {.clip = sample.clip, .time = sample.time, .weight = sample.share};
  }
  still.pose = rig.rest_pose();
  blend(rig, std::span(mixed).first(count), Ties::kMix, still.pose);

  Layer layer = samples[0];
  if (layer.model_space && layer.mask != nullptr) find_anchors(rig, layer, still);
  bake_values(still.pose, *still.baked);
  bake_coverage(samples, *still.baked);
  layer.clip = &still.clip;
  layer.time = 0;
  return layer;
}

void Composer::find_anchors(const Rig& rig, const Layer& layer, Still& still) {
  if (layer.additive_base != nullptr) {
    const Layer first_frame{.clip = layer.additive_base};
    base_ = rig.rest_pose();
    blend(rig, {&first_frame, 1}, Ties::kLatest, base_);
  }
  for (std::size_t joint = 0; joint < rig.joints().size(); ++joint) {
    const int parent = rig.joints()[joint].parent;
    if (!(*layer.mask)[joint] || parent == kNoParent ||
        (*layer.mask)[static_cast<std::size_t>(parent)]) {
      continue;
    }
    Anchor anchor{
        .still = &still, .joint = joint, .wanted = model_rotation(rig, still.pose, joint)};
    if (layer.additive_base != nullptr) {
      anchor.wanted = anchor.wanted * glm::conjugate(model_rotation(rig, base_, joint));
      anchor.base = base_.joint(joint).rotation;
      // It adds nothing until it is known what it adds to.
      set_rotation(still.pose, joint, *anchor.base);
    }
    anchors_.push_back(anchor);
  }
}

// An anchor depends on the joints above it, so each level of them takes one more blend. An additive
// anchor also depends on any other at its own joint, and counts as below that.
void Composer::hold_anchors(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out) {
  constexpr int kDeepest = 3;  // Spine, shoulder, hand, and one to spare.
  JointSet held;
  for (const Anchor& anchor : anchors_) held.set(anchor.joint);
  int deepest = 0;
  for (Anchor& anchor : anchors_) {
    for (int above = rig.layout().parents[anchor.joint]; above != kNoParent;
         above = rig.layout().parents[static_cast<std::size_t>(above)]) {
      anchor.depth += held[static_cast<std::size_t>(above)] ? 2 : 0;
    }
    anchor.depth = std::min(anchor.depth, 2 * kDeepest) + (anchor.base ? 1 : 0);
    deepest = std::max(deepest, anchor.depth);
  }
  for (int depth = 0; depth <= deepest; ++depth) {
    if (std::ranges::count(anchors_, depth, &Anchor::depth) == 0) continue;
    for (const auto& [still, joint, its_depth, wanted, base] : anchors_) {
      if (its_depth != depth) continue;
      const glm::quat below = base ? model_rotation(rig, out, joint) : frame_of(rig, out, joint);
      const glm::quat local = glm::conjugate(below) * wanted;
      set_rotation(still->pose, joint, base ? *base * local * below : local);
      // The clip may never turn this joint itself, but it does now.
      const std::size_t strip = RotationStrips(out).first + joint / Pose::kLanes;
      still->baked->flags[strip / 64].departs |= std::uint64_t{1} << (strip % 64);
      still->baked->keyed_from[strip].lanes[joint % Pose::kLanes] = 0;
    }
    for (Still& still : std::ranges::subrange(stills_) | std::views::take(stills_used_))
      bake_values(still.pose, *still.baked);
    blend(rig, layers, ties, out);
  }
}

void Composer::compose(const Rig& rig, std::span<const Layer> layers, Ties ties, Pose& out) {
  anchors_.clear();
  if (!std::ranges::all_of(layers, is_plain)) {
    flat_.clear();
    stills_used_ = 0;
    // No room plays more, but a forged recording or a hostile server may say that one does.
    while (!layers.empty() && stills_used_ < kMaxLayers) {
      const std::span<const Layer> samples = layers.first(layers[0].samples);
      flat_.push_back(is_plain(layers[0]) ? layers[0] : flatten(rig, samples));
      layers = layers.subspan(samples.size());
    }
    layers = flat_;
  }
  layers = layers.last(std::min(layers.size(), kMaxLayers));
  blend(rig, layers, ties, out);
  if (!anchors_.empty()) hold_anchors(rig, layers, ties, out);
}

}  // namespace posewire::anim
