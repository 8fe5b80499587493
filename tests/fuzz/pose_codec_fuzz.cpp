// Reads the input as entropy tables, as a stream of coded frames, as in-betweens, and as the
// numbers of a pose.
#include <algorithm>
#include <cstring>
#include <deque>
#include <string>
#include <utility>

#include "common/codec/v1/codec.h"
#include "common/codec/v2/codec.h"
#include "common/protocol/in_between_codec.h"
#include "tests/common/codec/scratch.h"
#include "tests/fuzz/script.h"

namespace posewire::codec {
namespace {

using posewire::test::require;

Lattice make_lattice() {
  std::vector<anim::Joint> joints(75);  // Enough for two cells of flags.
  for (std::size_t index = 0; index < joints.size(); ++index) {
    joints[index] = {.name = std::to_string(index),
                     .parent = static_cast<int>(index + 1) / 2 - 1,
                     .rest = {.translation = {0.1F, 0.2F, 0}}};
  }
  return {std::make_shared<const anim::Rig>(
              *anim::Rig::create(std::move(joints), {{"0", "visible", 1}, {"0", "glow"}})),
          level_for(0.001)};
}

void check_pose(const anim::Pose& pose) {
  require(std::ranges::all_of(pose.values(), [](float value) { return in_range(value); }));
  for (std::size_t joint = 0; joint < pose.joint_count(); ++joint) {
    require(is_unit(pose.joint(joint).rotation));
  }
}

void check_pose(const Lattice& lattice, const Frame& frame) {
  anim::Pose pose = lattice.rig().rest_pose();
  lattice.apply(frame, pose);
  check_pose(pose);
  const Placement root = lattice.root(frame);
  require(in_range(glm::vec3(root.position)) && is_unit(root.rotation));
}

void check_round_trip(const Lattice& lattice, const Tables& tables, const Frame& frame,
                      const Frame& baseline) {
  Parts parts;
  encode(lattice, tables, frame, &baseline, parts);
  Frame decoded;
  for (std::size_t index = 0; index < parts.count(); ++index) {
    const auto read = parts.count() == 1 ? decode : test::read_part;
    require(read(lattice, tables, parts.part(index), &baseline, decoded));
  }
  require(decoded == frame);
}

// Each record is a byte with a length and, in its top bit, whether it is one part of several.
void read_frames(const Lattice& lattice, const Tables& tables, ByteView input) {
  Frame baseline;
  while (!input.empty()) {
    const ByteView bytes =
        input.subspan(1, std::min<std::size_t>(input[0] & 127, input.size() - 1));
    const auto read = input[0] < 128 ? decode : test::read_part;
    input = input.subspan(1 + bytes.size());
    Frame frame = baseline;
    const bool accepted = read(lattice, tables, bytes, &baseline, frame);
    check_pose(lattice, frame);
    if (!accepted) continue;
    check_round_trip(lattice, tables, frame, baseline);
    baseline = frame;
  }
}

// The same records as a chain, after two frames in which some joints move.
void read_chain(const Lattice& lattice, ByteView input) {
  const PoseCodec& codec = *built_in_codecs().front();
  std::deque<Frame> frames(2, {.coverage = Coverage::kEverything,
                               .cells = {{0, 0, Cell::kMoving}, {5, 1, Cell::kMoving}}});
  Frame scratch;
  Parts parts;
  while (!input.empty()) {
    const ByteView bytes =
        input.subspan(1, std::min<std::size_t>(input[0] & 127, input.size() - 1));
    const bool is_whole = input[0] < 128;
    input = input.subspan(1 + bytes.size());
    Baselines chain;
    for (std::size_t age = 0; age < frames.size(); ++age) chain.frames.at(age) = &frames[age];
    Frame frame = frames[0];
    const bool accepted = is_whole ? codec.decode(lattice, bytes, chain, frame)
                                   : codec.decode_part(lattice, bytes, chain, scratch, frame);
    check_pose(lattice, frame);
    if (!accepted) continue;
    codec.encode(lattice, frame, chain, parts);
    require(parts.count() > 1 ||
            (codec.decode(lattice, parts.bytes, chain, scratch) && scratch == frame));
    frames.push_front(std::move(frame));
    if (frames.size() > Baselines::kMost) frames.pop_back();
  }
}

void read_in_betweens(const anim::Rig& rig, ByteView input) {
  playout::InBetweens keys;
  if (!wire::decode_in_betweens(input, rig, keys)) return require(keys.empty());
  anim::Pose pose = rig.rest_pose();
  for (const float slot : {0.5F, 77.0F, 255.5F}) {
    playout::apply_in_betweens({rig, rig.rest_pose(), rig.rest_pose()}, keys, slot, pose);
    check_pose(pose);
  }
  Bytes bytes;
  wire::encode_in_betweens(keys, rig, bytes);
  playout::InBetweens again;
  require(wire::decode_in_betweens(bytes, rig, again) && again == keys);
}

void quantise_numbers(const Lattice& lattice, ByteView input) {
  anim::Pose pose = lattice.rig().rest_pose();
  MotionMemory memory;
  Frame baseline;
  for (int tick = 0; tick < 3; ++tick) {
    for (int count = 0; count < 8 && input.size() >= 6; ++count, input = input.subspan(6)) {
      const std::size_t index = (std::size_t{input[0]} << 8 | input[1]) % pose.values().size();
      std::memcpy(&pose.values()[index], &input[2], sizeof(float));
    }
    Frame frame;
    lattice.quantise(test::quantiser_scratch(), {}, pose, frame, &memory);
    check_pose(lattice, frame);
    check_round_trip(lattice, Tables::built_in(), frame, baseline);
    baseline = frame;
  }
}

void fuzz(ByteView input) {
  static const Lattice lattice = make_lattice();
  const std::size_t size = std::min(input.size(), Tables::built_in().bytes().size());
  if (const Result<Tables> tables = Tables::parse(input.first(size))) {
    read_frames(lattice, *tables, input.subspan(size));
  } else {
    read_frames(lattice, Tables::built_in(), input);
    read_chain(lattice, input);
    read_in_betweens(lattice.rig(), input);
    quantise_numbers(lattice, input);
  }
}

}  // namespace
}  // namespace posewire::codec

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  posewire::codec::fuzz({data, size});
  return 0;
}
