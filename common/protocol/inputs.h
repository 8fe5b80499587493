// What an owner may change in every frame, in the form that it goes to the server: only the newest
// of each value, in every packet until that is answered. docs/protocol.md gives the layout.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/math.h"
#include "common/protocol/records.h"

namespace posewire::wire {

// One value of a `set`, an `adjust`, a `pose` or a `move`.
struct Input {
  enum class Kind : std::uint8_t {
    kParameter,
    kWeight,
    kSpeed,
    kJointPosition,
    kJointRotation,
    kRootPosition,
    kRootRotation,
  };

  Kind kind = Kind::kParameter;
  Slot slot = 0;
  // A parameter's place from 1, or a track's play; or 0 for either, and then its name is sent. A
  // joint's index. For the root, the last count of corrections that the owner has seen.
  std::uint64_t target = 0;
  std::string name;
  Duration fade{0};
  float weight = 1;  // Of a pose.

  double number = 0;
  Placement place;

  std::uint64_t command = 0;  // Its id.

  bool is_named() const { return kind <= Kind::kSpeed; }
  bool is_of_root() const { return kind >= Kind::kRootPosition; }
};

struct Inputs {
  static constexpr std::size_t kMost = 128;

  std::uint64_t records_before = 0;  // The client's requests, and records of inputs.
  RoomTime moved_at;                 // On the client's clock: when the newest move was given.
  std::vector<Input> all;            // By command. There is at least one.
};

// Appends to `out`.
void encode(const Inputs& inputs, Bytes& out);
// Nothing if they are malformed. Their numbers are left for check_command().
std::optional<Inputs> decode_inputs(ByteView bytes);

// With the inputs capability, a client's `poses` field has two parts, of which either may be empty.
struct OwnerStreams {
  ByteView inputs;
  ByteView live_poses;
};
inline constexpr std::size_t kOwnerStreamsFraming = 2;
void encode(const OwnerStreams& streams, Bytes& out);
std::optional<OwnerStreams> decode_owner_streams(ByteView bytes);

}  // namespace posewire::wire
