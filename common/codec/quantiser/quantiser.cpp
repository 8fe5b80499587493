#include "common/codec/quantiser/quantiser.h"

#include <algorithm>
#include <cmath>

#include "common/anim/eval/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/codec/quantiser/quantiser.cpp"
#include <hwy/foreach_target.h>

#include "common/codec/quantiser/planner-inl.h"
#include "common/codec/quantiser/steering-inl.h"

HWY_BEFORE_NAMESPACE();
namespace posewire::codec::HWY_NAMESPACE {
namespace {

// Steering may spend what is left of the tolerance after three things that it cannot see.
Floats steering_budget(const Batch& batch) {
  constexpr float kUsable = 0.998F;     // Its own check is made in floats.
  constexpr float kMostGrowth = 1.15F;  // Of held errors, under the scales that the Planner allows.
  constexpr float kJointRounding = 2e-6F;  // Of model space, which adds up as a random walk.
  const Geometry& geometry = batch.geometry();
  const JointPlan& root = batch.root();
  return splat(kUsable * geometry.tolerance) - root.reserve * kMostGrowth -
         root.reach * (kJointRounding * std::sqrt(geometry.longest_chain));
}

void round_roots(const Batch& batch) {
  const Spilled reach(batch.root().reach);
  std::array<std::array<float, kWidth>, 7> rows{};
  rows[6].fill(1);
  for (std::size_t lane = 0; lane < batch.drafts().size(); ++lane) {
    const auto [offset, turn] = batch.drafts()[lane].round_root(reach[lane]);
    for (std::size_t axis = 0; axis < 3; ++axis) rows[axis][lane] = offset[axis];
    for (std::size_t axis = 0; axis < 4; ++axis) rows[3 + axis][lane] = turn[axis];
  }
  batch.root().drift = {
      {load(rows[0].data()), load(rows[1].data()), load(rows[2].data())},
      {load(rows[3].data()), load(rows[4].data()), load(rows[5].data()), load(rows[6].data())}};
}

}  // namespace

HWY_FLATTEN void quantise_drafts(const Geometry& geometry, std::span<FrameDraft> drafts,
                                 std::vector<QuantiserScratch::Workspace::CacheLine>& memory) {
  while (!drafts.empty()) {
    const Batch batch(geometry, drafts.first(std::min(kWidth, drafts.size())), memory);
    const Planner planner(batch);
    planner.plan();
    round_roots(batch);
    const Flags failed = Steering(batch, steering_budget(batch)).run();
    if (any(failed)) planner.hold_steered(failed);
    batch.remember();
    drafts = drafts.subspan(batch.drafts().size());
  }
}

}  // namespace posewire::codec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace posewire::codec {

HWY_EXPORT(quantise_drafts);

void quantise(const std::shared_ptr<const Geometry>& geometry, std::span<const Subject> subjects,
              QuantiserScratch::Workspace& workspace) {
  while (!subjects.empty()) {
    const auto drafts =
        std::span(workspace.drafts).first(std::min(Lattice::kBatch, subjects.size()));
    for (std::size_t index = 0; index < drafts.size(); ++index)
      drafts[index].begin(geometry, subjects[index]);
    HWY_DYNAMIC_DISPATCH(quantise_drafts)(*geometry, drafts, workspace.lanes);
    for (FrameDraft& draft : drafts) draft.finish();
    subjects = subjects.subspan(drafts.size());
  }
}

}  // namespace posewire::codec
#endif
