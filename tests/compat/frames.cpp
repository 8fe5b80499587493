#include "tests/compat/frames.h"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "common/codec/v1/codec.h"
#include "tests/common/codec/scratch.h"
#include "tests/compat/transcript.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

void transcribe_frame(const codec::Lattice& lattice, const codec::Frame& frame, Lines& out) {
  const anim::Rig& rig = lattice.rig();
  const Placement root = lattice.root(frame);
  out.push_back(
      fmt::format("frame teleports {} jumps {} complete {} joints {} root {}", frame.teleports,
                  frame.jumps, codec::Lattice::is_complete(frame), lattice.joints(frame).count(),
                  words(WorldTransform{to_plain(root.position), to_plain(root.rotation)})));
  anim::Pose pose = rig.rest_pose();
  lattice.apply(frame, pose);
  for (std::size_t index = 0; index < pose.joint_count(); ++index) {
    if (!lattice.joints(frame)[index]) continue;
    out.push_back(
        fmt::format("  {} {}", rig.joints()[index].name, words(to_plain(pose.joint(index)))));
  }
  if (rig.properties().empty() || !codec::Lattice::is_complete(frame)) return;
  out.emplace_back("  properties");
  for (const float value : pose.properties()) out.back() += " " + words(value);
}

class StreamDecoder {
 public:
  StreamDecoder(std::shared_ptr<const anim::Rig> rig, int level, const codec::Tables& tables)
      : lattice_(std::move(rig), static_cast<codec::Level>(level)), tables_(&tables) {}

  // `line` is what follows the word "frame".
  void decode(std::istream& line, DecodedStreams& out) {
    int number = 0;
    line >> number;
    const codec::Frame* baseline =
        number < 0 ? nullptr : &frames_.at(static_cast<std::size_t>(number));
    std::vector<Bytes> parts;
    for (std::string hex; line >> hex;) parts.push_back(from_hex(hex));
    if (parts.empty()) parts.emplace_back();

    codec::Frame frame;
    for (const Bytes& part : parts) {
      const auto read = parts.size() == 1 ? codec::decode : test::read_part;
      if (!read(lattice_, *tables_, part, baseline, frame)) {
        throw std::runtime_error(
            fmt::format("the frame on line {} was refused", out.encoded_again.size() + 1));
      }
    }
    transcribe_frame(lattice_, frame, out.poses);

    codec::Parts again;
    codec::encode(lattice_, *tables_, frame, baseline, again);
    out.encoded_again.push_back(frame_line(number, again));
    frames_.push_back(std::move(frame));
  }

 private:
  codec::Lattice lattice_;
  const codec::Tables* tables_;
  std::vector<codec::Frame> frames_;
};

}  // namespace

std::string frame_line(int baseline, const codec::Parts& parts) {
  std::string line = fmt::format("frame {}", baseline);
  for (std::size_t index = 0; index < parts.count() && !parts.bytes.empty(); ++index) {
    line += " " + to_hex(parts.part(index));
  }
  return line;
}

DecodedStreams decode_streams(const anim::Bundle& rigs, const Lines& streams) {
  DecodedStreams out;
  std::optional<codec::Tables> tables;
  std::optional<StreamDecoder> stream;
  for (const std::string& text : streams) {
    std::istringstream line(text);
    std::string kind;
    line >> kind;
    if (kind == "frame") {
      stream.value().decode(line, out);
      continue;
    }
    std::string argument;
    line >> argument;
    if (kind == "tables") {
      tables = test::require(codec::Tables::parse(from_hex(argument)));
    } else {
      const auto rig = std::ranges::find(rigs.rigs, argument, &anim::Bundle::NamedRig::name);
      if (rig == rigs.rigs.end()) throw std::runtime_error("there is no rig " + argument);
      int level = 0;
      line >> level;
      stream.emplace(rig->rig, level, tables.value());
      out.poses.push_back(text);
    }
    out.encoded_again.push_back(text);
  }
  return out;
}

}  // namespace posewire::compat
