// Rigs and clips as bytes; proto/posewire/v1/assets.proto is the schema.
//
// Equal assets give equal bytes. Decoding trusts nothing: what it returns is valid, and the memory
// that it takes is bounded by the size of its input.
#pragma once

#include <posewire/result.h>

#include "common/anim/data/bundle.h"
#include "common/anim/data/clip.h"
#include "common/anim/data/rig.h"
#include "common/base/bytes.h"

namespace posewire::wire {

Bytes encode(const anim::Rig& rig);
Result<anim::Rig> decode_rig(ByteView bytes);

// The clip must be valid. It comes back the same, except that a curve that never changes has one
// key, and that eases and handles with no effect are gone.
Bytes encode(const anim::Clip& clip);
Result<anim::Clip> decode_clip(ByteView bytes);

// A graph travels inside a record, so it must stay small.
inline constexpr std::size_t kLargestGraph = std::size_t{512} << 10;
Bytes encode(const anim::Graph& graph);
Result<anim::Graph> decode_graph(ByteView bytes);

// A bundle is a file format too, told from the others by its first bytes.
Bytes encode(const anim::Bundle& bundle);
bool is_bundle(ByteView bytes);
Result<anim::Bundle> decode_bundle(ByteView bytes);

}  // namespace posewire::wire
