// Frames with every number that a bitstream must be able to carry.
#pragma once

#include <algorithm>
#include <random>

#include "common/codec/v1/lattice.h"

namespace posewire::test {

inline codec::Lattice lattice_of(std::size_t joint_count, std::size_t property_count) {
  std::vector<anim::Joint> joints(joint_count);
  std::vector<anim::Property> properties(property_count);
  for (std::size_t index = 0; index < joint_count; ++index) {
    joints[index] = {.name = std::to_string(index), .parent = static_cast<int>(index) - 1};
  }
  for (std::size_t index = 0; index < property_count; ++index) {
    properties[index] = {"0", std::to_string(index)};
  }
  return {std::make_shared<const anim::Rig>(*anim::Rig::create(joints, properties)),
          codec::level_for(0.001)};
}

// Of any size up to `limit`, and often the limit itself.
inline std::int64_t any_number(std::mt19937& random, std::int64_t limit) {
  const std::int64_t high = static_cast<std::int64_t>(random()) << 24;
  const std::int64_t bits = high ^ static_cast<std::int64_t>(random());
  const std::int64_t magnitude = std::min(bits >> random() % 57, limit);
  return random() % 2 == 0 ? magnitude : -magnitude;
}

inline std::int32_t any_value(std::mt19937& random) {
  return static_cast<std::int32_t>(any_number(random, codec::Cell::kMaxValue));
}

inline void change_root(std::mt19937& random, codec::Frame& frame) {
  if (random() % 4 == 0) {
    frame.teleports = random() % 4;
    frame.jumps = random() % 4;
    frame.coverage = static_cast<codec::Coverage>(random() % 3);
    frame.rotation_exponent = static_cast<std::int8_t>(random() % 32);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (random() % 2 == 0) frame.rotation[axis] = any_value(random);
    if (random() % 2 == 0) frame.position[axis] = any_number(random, codec::Frame::kMaxPosition);
  }
}

// Any frame that the bitstream can carry, with about one channel in `rarity` changed.
inline codec::Frame changed(std::mt19937& random, const codec::Channels& channels,
                            codec::Frame frame, unsigned rarity) {
  change_root(random, frame);
  std::vector<codec::Cell> cells;
  auto old = frame.cells.begin();
  for (std::size_t channel = 0; channel < channels.end; ++channel) {
    const bool had = old != frame.cells.end() && old->channel == channel;
    codec::Cell cell = had ? *old++ : codec::Cell{.channel = static_cast<std::uint16_t>(channel)};
    if (random() % rarity != 0) {
      if (had) cells.push_back(cell);
      continue;
    }
    if (random() % 8 == 0) continue;
    if (random() % 2 == 0) {
      cell.exponent = static_cast<std::int8_t>(any_number(random, codec::Cell::kMaxExponent));
      cell.state = channel < channels.scales ? static_cast<codec::Cell::State>(random() % 3)
                                             : codec::Cell::kStill;
    }
    for (std::size_t index = 0; index < channels.width(channel); ++index) {
      cell.value[index] = any_value(random);
    }
    if (cell.state == codec::Cell::kIdentity) cell = {.channel = cell.channel, .state = cell.state};
    cells.push_back(cell);
  }
  frame.cells = std::move(cells);
  return frame;
}

}  // namespace posewire::test
