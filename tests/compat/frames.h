// Streams of codec 1 frames, kept as lines:
//
//   tables HEX              the entropy tables of all that follows
//   stream RIG LEVEL        starts a stream, on a rig of the fixture's bundle
//   frame BASELINE HEX...   its parts, coded against the stream's frame of that number, or -1
#pragma once

#include "common/anim/data/bundle.h"
#include "common/codec/v1/codec.h"
#include "tests/compat/fixture_files.h"

namespace posewire::compat {

std::string frame_line(int baseline, const codec::Parts& parts);

struct DecodedStreams {
  Lines poses;          // The root, joints and properties that each frame carries.
  Lines encoded_again;  // What the decoded frames encode to, in the form above.
};

// Throws if a frame is refused.
DecodedStreams decode_streams(const anim::Bundle& rigs, const Lines& streams);

}  // namespace posewire::compat
