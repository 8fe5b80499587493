// Motion for the codec's tests, benchmark and trainer, and the measures they share.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "common/anim/data/bundle.h"
#include "common/codec/v1/codec.h"

namespace posewire::test {

// One character at 30 ticks a second.
struct Take {
  std::shared_ptr<const anim::Rig> rig;
  std::vector<anim::Pose> poses;
  std::vector<Placement> roots;
};
using Takes = std::vector<Take>;

// How old a baseline is at a round trip of 100 ms.
inline constexpr std::size_t kBaselineAge = 4;

// Every clip of a file on its first rig, at the origin. These throw if a file cannot be imported.
Takes takes_of(const std::filesystem::path& file);
Takes takes_of(const anim::Bundle& bundle);

// The corpus has 19 CMU takes. The built-in tables learn from ten and never see the other nine.
enum class Split : std::uint8_t { kAll, kTraining, kHeldOut };
Takes cmu_takes(Split split = Split::kAll);
Takes other_capture_takes();  // From other studios, on other skeletons.
Takes humanoid_takes();
Takes roblox_takes();

// The takes of one rig as one: each loops for two seconds, fading in over a quarter of a second.
Take medley(const Takes& takes);

// Facing along a path that bends by up to `turn` radians a second, on level ground.
std::vector<Placement> stroll(std::size_t ticks, double speed, double turn, unsigned seed);

// The furthest apart in world space of any joint, or any point 10 cm along its axes with or without
// its scale. Worked out in doubles, and infinite if a number is not finite.
double world_error(const anim::Rig& rig, const Placement& first_root, const anim::Pose& first,
                   const Placement& second_root, const anim::Pose& second);

enum class Stream : std::uint8_t { kWithMemory, kWithoutMemory, kRootOnly };
std::vector<codec::Frame> frames_of(const codec::Lattice& lattice, const Take& take,
                                    Stream stream = Stream::kWithMemory);

struct Cost {
  double bytes = 0;        // A tick, on average, from the first that has a baseline.
  double worst_error = 0;  // In metres, of what was decoded.
};
// Against acknowledged baselines, or in a chain.
Cost cost_of(const Takes& takes, double tolerance, Stream stream = Stream::kWithMemory,
             bool chained = false);

// The frames before one in a chain that has every `interval`th, as far as there are any.
codec::Baselines chain_before(std::span<const codec::Frame> frames, std::size_t tick,
                              std::size_t interval = 1);

// Decodes one part or several.
[[nodiscard]] bool decode_whole(const codec::Lattice& lattice, const codec::Parts& parts,
                                const codec::Baselines& baselines, codec::Frame& out);

}  // namespace posewire::test
