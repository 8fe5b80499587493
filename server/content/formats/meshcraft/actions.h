// Actions as the file writes them: in its own units, and not yet tied to objects.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/anim/data/curve.h"
#include "server/content/formats/meshcraft/element.h"

namespace posewire::formats::meshcraft {

// One of the 22 numbers of an object that can be keyed.
struct Keyable {
  enum class Kind : std::uint8_t {
    kPosition,
    kRotation,
    kScale,
    kVisible,
    kDeform,
    kBaseColor,
    kEmissive,
    kRoughness,
    kMetallic,
  };
  std::string_view name;
  Kind kind = Kind::kPosition;
  std::uint8_t axis = 0;
};

std::vector<Keyable> all_keyables();

struct Channel {
  std::string target;
  Keyable keyed;
  anim::ScalarCurve curve;
  Place place;
};

// A stretch of an action's timeline that becomes a clip.
struct Range {
  std::string name;
  double start = 0;
  double end = 0;
  double speed = 1;
  bool looped = false;
  bool reversed = false;
  Place place;

  double duration() const { return (end - start) / speed; }
};

struct Action {
  Range whole;
  std::vector<Range> clips;
  std::vector<Channel> channels;
};

std::vector<Action> read_actions(const std::vector<Element>& elements, Warnings& warnings);

// The keys that shape the range, on a timeline where it starts at 0 and plays forwards.
anim::ScalarCurve cut_to(const anim::ScalarCurve& curve, const Range& range);

}  // namespace posewire::formats::meshcraft
