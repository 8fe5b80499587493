#include "server/content/recording/segment_writer.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/protocol/track_codec.h"

namespace posewire::recording {
namespace {

// The largest share of any limit that is used up.
double fullness(std::span<const PerformanceWriter> performances, std::size_t other_bytes) {
  std::size_t bytes = other_bytes;
  std::size_t tracks = 0;
  std::size_t busiest = 0;
  for (const PerformanceWriter& performance : performances) {
    constexpr std::size_t kLengthBytes = 24;
    bytes += performance.size() + kLengthBytes;
    tracks += performance.track_count();
    busiest = std::max(busiest, performance.track_count());
  }
  const auto share = [](std::size_t used, std::size_t most) {
    return static_cast<double>(used) / static_cast<double>(most);
  };
  return std::max({share(bytes, kMostSegmentBytes), share(tracks, kMostSegmentTracks),
                   share(busiest, kMostCharacterTracks),
                   share(performances.size(), kMostSegmentCharacters)});
}

}  // namespace

PerformanceWriter::PerformanceWriter(const Setup& setup, std::size_t ticks_before) : id_(setup.id) {
  put_number(heading_, setup.id);
  put_text(heading_, setup.name);
  put_number(heading_, setup.rig);
  put_number(heading_, static_cast<std::uint64_t>(setup.ties));
  put_number(heading_, ticks_before);
}

void PerformanceWriter::add_track(const state::Track& track) {
  put_bytes(tracks_, wire::encode(track));
  ++track_count_;
}

void PerformanceWriter::add_ramp(std::string_view parameter, const state::Ramp& ramp) {
  put_text(parameters_, parameter);
  put_number(parameters_, static_cast<std::uint64_t>(ramp.start.time_since_epoch().count()));
  put_number(parameters_, static_cast<std::uint64_t>(ramp.length.count()));
  for (const float number : {ramp.from, ramp.to, ramp.time_scale}) put_float(parameters_, number);
}

void PerformanceWriter::list_joints(std::span<const state::Override> overrides) {
  joints_.clear();
  put_number(frames_, overrides.size());
  for (const state::Override& entry : overrides) {
    put_number(frames_, entry.joint);
    joints_.push_back({entry.joint});
  }
}

void PerformanceWriter::add_frame(const Placement& root, std::uint8_t cuts,
                                  std::span<const state::Override> overrides) {
  const bool relist =
      !std::ranges::equal(overrides, joints_, {}, &state::Override::joint, &OverriddenJoint::index);
  frames_.push_back(relist ? cuts | kListsJoints : cuts);
  if (relist) list_joints(overrides);
  const auto& [place, turn] = root;
  root_.put(frames_, {place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w});
  for (std::size_t index = 0; index < overrides.size(); ++index) {
    const auto& [t, q, s] = overrides[index].transform;
    joints_[index].series.put(frames_, {t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z});
  }
}

void PerformanceWriter::append_to(Bytes& out) const {
  out.insert(out.end(), heading_.begin(), heading_.end());
  put_bytes(out, tracks_);
  put_bytes(out, frames_);
  put_bytes(out, parameters_);
}

void SegmentWriter::begin_next_tick() {
  ++last_;
  cursor_ = 0;
}

PerformanceWriter* SegmentWriter::find(std::uint64_t id) {
  while (cursor_ < performances_.size() && performances_[cursor_].id() < id) ++cursor_;
  const bool found = cursor_ < performances_.size() && performances_[cursor_].id() == id;
  return found ? &performances_[cursor_] : nullptr;
}

PerformanceWriter& SegmentWriter::add(const PerformanceWriter::Setup& setup) {
  return performances_.emplace_back(setup, static_cast<std::size_t>(last_ - first_));
}

void SegmentWriter::add_event(std::uint64_t character, const Event& event) {
  put_number(events_, static_cast<std::uint64_t>(last_ - first_));
  put_number(events_, static_cast<std::uint64_t>(event.kind));
  put_number(events_, character);
  for (const std::string_view text : {event.character, event.track, event.name, event.value}) {
    put_text(events_, text);
  }
  put_float(events_, event.weight);
  put_number(events_, event.stopping ? 1 : 0);
}

bool SegmentWriter::is_full() const {
  return fullness(performances_, events_.size()) > 0.25;
}

Result<Block> SegmentWriter::finish() const {
  constexpr std::size_t kLengthBytes = 10;
  if (fullness(performances_, events_.size() + kLengthBytes) > 1) {
    return make_error(ErrorCode::kLimit, "tick {} holds more than a recording can", last_);
  }
  Block block{BlockKind::kSegment, static_cast<std::uint64_t>(first_),
              static_cast<std::uint64_t>(last_)};
  put_bytes(block.content, events_);
  for (const PerformanceWriter& performance : performances_) performance.append_to(block.content);
  return block;
}

}  // namespace posewire::recording
