#include "client_sdk/core/link/live_poses.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/commands/check_command.h"

namespace posewire::sdk {
namespace {

using namespace std::chrono_literals;

// A game at hundreds of frames a second need not send in each of them.
constexpr Duration kSampleSpacing = 8ms;

// The server reads a live pose only at its ticks, so more samples than ticks just sharpen its
// interpolation. They are sent as far as this allows, with their share of the packet counted.
constexpr double kBytesPerSecond = 8000;
constexpr double kBurstSeconds = 0.1;
constexpr double kPacketBytes = 44;

// Well inside what the server keeps, since packets may be reordered or held up.
constexpr std::size_t kSentKept = wire::kBaselineWindow * 3 / 4;
constexpr Duration kOldestBaseline = wire::kLivePoseMemory / 2;

Instant on_local_clock(RoomTime stamp) {
  return Instant(stamp.time_since_epoch());
}

}  // namespace

LivePoses::Stream::Stream() : bytes(kBytesPerSecond, kBurstSeconds), ring(kSentKept) {}

const LivePoses::Sent* LivePoses::Stream::baseline(RoomTime now) const {
  for (std::size_t age = 1; age <= std::min(count, ring.size()); ++age) {
    const Sent& sent = ring[(count - age) % ring.size()];
    if (sent.acknowledged) return now - sent.stamp < kOldestBaseline ? &sent : nullptr;
  }
  return nullptr;
}

Status LivePoses::set(const RemoteCharacter& character, std::span<const JointPose> joints,
                      const codec::PoseCodec& codec, RoomTime now) {
  if (Status valid = check_joint_poses(joints); !valid) return valid;
  const anim::Rig& rig = character.rig()->rig();
  pose_ = rig.rest_pose();
  joints_.reset();
  for (const JointPose& given : joints) {
    const Result<std::size_t> joint = rig.require_joint(given.joint);
    if (!joint) return joint.error();
    Trs transform = pose_.joint(*joint);
    if (given.position) transform.translation = to_glm(*given.position);
    if (given.rotation) transform.rotation = glm::normalize(to_glm(*given.rotation));
    pose_.set_joint(*joint, transform);
    joints_.set(*joint);
  }

  Stream& stream = streams_[character.entry().slot];
  const codec::Lattice& lattice = character.rig()->lattice(wire::kLivePoseLevel);
  lattice.quantise(quantiser_, {}, pose_, joints_, frame_, &stream.memory);
  const Sent* baseline = has_baselines_ ? stream.baseline(now) : nullptr;
  codec.encode(lattice, frame_, baseline != nullptr ? &baseline->frame : nullptr, coded_);
  if (coded_.count() > 1) {
    return make_error(ErrorCode::kLimit,
                      "the live pose is over the limit of {} bytes; stream fewer joints",
                      codec::kMaxPartBytes);
  }
  stream.frame = frame_;
  stream.coded = coded_;
  stream.baseline_stamp = baseline != nullptr ? std::optional(baseline->stamp) : std::nullopt;
  stream.set_at = now;
  stream.waiting = true;
  return {};
}

void LivePoses::select(RoomTime now, Duration tick) {
  for (auto& [slot, stream] : streams_) {
    // After a stall, its baseline may be gone.
    stream.waiting = stream.waiting && now - stream.set_at < kOldestBaseline / 2;
    const Duration waited = stream.count == 0 ? tick : now - stream.sent_at;
    stream.selected = stream.waiting && waited >= std::min(kSampleSpacing, tick) &&
                      (waited >= tick * 3 / 4 || stream.bytes.take(on_local_clock(now), 0));
  }
}

bool LivePoses::has_selected() const {
  return std::ranges::any_of(streams_, [](const auto& entry) { return entry.second.selected; });
}

ByteView LivePoses::write(RoomTime now, net::Sequence packet, std::size_t room) {
  using std::chrono::microseconds;
  const RoomTime stamp = std::chrono::floor<microseconds>(now);
  entries_.clear();
  entries_.add_stamp(stamp);
  bool any = false;
  for (auto& [slot, stream] : streams_) {
    if (!stream.selected) continue;
    const Duration age = stamp - stream.baseline_stamp.value_or(stamp);
    const wire::PoseEntry entry{.slot = slot,
                                .baseline_age = static_cast<std::uint32_t>(age / microseconds(1)),
                                .level = wire::kLivePoseLevel,
                                .bytes = stream.coded.bytes};
    if (!entries_.add(entry, room)) break;
    Sent& sent = stream.ring[stream.count++ % stream.ring.size()];
    sent.packet = packet;
    sent.stamp = stamp;
    sent.acknowledged = false;
    sent.frame = stream.frame;
    stream.bytes.spend(on_local_clock(now), static_cast<double>(entry.bytes.size()) + kPacketBytes);
    stream.sent_at = now;
    stream.waiting = stream.selected = false;
    any = true;
  }
  return any ? entries_.bytes() : ByteView();
}

void LivePoses::acknowledge(net::Sequence packet) {
  for (auto& [slot, stream] : streams_) {
    for (Sent& sent : stream.ring) sent.acknowledged = sent.acknowledged || sent.packet == packet;
  }
}

}  // namespace posewire::sdk
