// Makes frames from poses, with no point further than the tolerance from its place.
//
// Errors add up along a chain of joints, and there are two ways to bound them. A *held* channel is
// open-loop: it is rounded by itself, so finely that a whole chain's worst cases fit the tolerance.
// That takes many bits, but a channel that is still is not sent again. A *steered* channel is
// closed-loop (steering-inl.h): it is rounded coarsely, so as to cancel the error above it. So
// channels are steered while they move and held while they rest, and all are held if the loop's
// check fails.
//
// Each joint depends on its parent, so the work is not spread over joints. It is spread over
// characters of one lattice, with one in each SIMD lane. No lane affects another.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "common/codec/quantiser/frame_draft.h"

namespace posewire::codec {

struct QuantiserScratch::Workspace {
  struct alignas(64) CacheLine {
    std::array<std::byte, 64> bytes;
  };

  std::array<FrameDraft, Lattice::kBatch> drafts;
  std::vector<CacheLine> lanes;  // What is in it depends on the width of the processor's vectors.
};

void quantise(const std::shared_ptr<const Geometry>& geometry, std::span<const Subject> subjects,
              QuantiserScratch::Workspace& workspace);

}  // namespace posewire::codec
