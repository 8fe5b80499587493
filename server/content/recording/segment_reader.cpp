#include "server/content/recording/segment_reader.h"

#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/protocol/track_codec.h"
#include "server/content/recording/segment.h"

namespace posewire::recording {
namespace {

std::uint64_t ticks_after_first(TickRange ticks) {
  return static_cast<std::uint64_t>(ticks.last - ticks.first);
}

template <std::size_t N>
glm::quat rotation_in(const std::array<double, N>& values) {
  return glm::normalize(glm::quat(glm::dquat(values[6], values[3], values[4], values[5])));
}

class FrameReader {
 public:
  FrameReader(ByteView bytes, Performance& out) : in_(bytes), out_(out) {}

  bool read_until(Tick last) {
    while (!in_.rest().empty() && !out_.is_present_at(last + 1)) read_frame();
    return in_.ok() && !out_.frames.empty() && !out_.is_present_at(last + 1);
  }

 private:
  struct ListedJoint {
    std::size_t index = 0;
    JointSeries series;
  };

  void read_joint_list() {
    const std::size_t joint_count = out_.rig->rig->joints().size();
    joints_.clear();
    for (std::uint64_t left = in_.number(joint_count); left > 0 && in_.ok(); --left) {
      const std::size_t joint = in_.number(joint_count - 1);
      if (!joints_.empty() && joint <= joints_.back().index) in_.fail();
      joints_.push_back({joint});
    }
  }

  void read_frame() {
    const auto flags = static_cast<std::uint8_t>(in_.number(kTeleported | kJumped | kListsJoints));
    if ((flags & kListsJoints) != 0) read_joint_list();
    const RootSeries::Values root = root_.read(in_);
    out_.frames.push_back({{{root[0], root[1], root[2]}, rotation_in(root)},
                           static_cast<std::uint32_t>(out_.overrides.size()),
                           static_cast<std::uint16_t>(joints_.size()),
                           flags});
    for (ListedJoint& joint : joints_) {
      const JointSeries::Values values = joint.series.read(in_);
      out_.overrides.push_back({static_cast<std::uint32_t>(joint.index),
                                {{values[0], values[1], values[2]},
                                 rotation_in(values),
                                 {values[7], values[8], values[9]}}});
    }
  }

  FieldReader in_;
  Performance& out_;
  RootSeries root_;
  std::vector<ListedJoint> joints_;
};

bool read_parameters(FieldReader in, state::Parameters& out) {
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 61;
  const auto longest = static_cast<std::uint64_t>(from_seconds(limits::kSeconds).count());
  while (!in.rest().empty()) {
    const std::string_view name = in.text();
    const state::Ramp ramp{RoomTime(Duration(in.number(kLatest))), Duration(in.number(longest)),
                           in.real(-limits::kMagnitude, limits::kMagnitude),
                           in.real(-limits::kMagnitude, limits::kMagnitude),
                           in.real(0, limits::kTimeScale)};
    if (!in.ok() || !check_name("parameter", name)) return false;
    out.find_or_add(name).record(ramp);
    if (out.all().size() > limits::kParameters) return false;
  }
  return true;
}

class SegmentReader {
 public:
  SegmentReader(ByteView content, std::uint32_t version, TickRange ticks, RecordedAssets& assets)
      : in_(content), version_(version), ticks_(ticks), assets_(assets) {}

  Result<std::vector<Performance>> read() {
    in_.bytes();  // The events.
    std::vector<Performance> performances;
    while (!in_.rest().empty()) {
      const std::uint64_t previous = performances.empty() ? 0 : performances.back().id;
      Performance& next = performances.emplace_back();
      next.id = in_.number();
      next.name = in_.text();
      if (next.id <= previous || performances.size() > kMostSegmentCharacters) in_.fail();
      if (!in_.ok()) break;
      if (const Status named = check_name("character", next.name); !named) return named.error();
      if (const Status body = read_body(next); !body) {
        return located("character " + quote(next.name), body.error());
      }
    }
    if (!in_.ok()) return invalid("the list of characters is malformed");
    return performances;
  }

 private:
  Status read_body(Performance& out) {
    const auto rig_id = static_cast<state::AssetId>(in_.number(UINT32_MAX));
    out.ties = static_cast<Ties>(in_.number(static_cast<std::uint64_t>(Ties::kMix)));
    out.first_tick = ticks_.first + static_cast<Tick>(in_.number(ticks_after_first(ticks_)));
    const ByteView tracks = in_.bytes();
    const ByteView frames = in_.bytes();
    const ByteView parameters = version_ >= 2 ? in_.bytes() : ByteView();
    if (!in_.ok()) return invalid("it is malformed");
    if (!read_parameters(FieldReader(parameters), out.timeline.parameters()))
      return invalid("a parameter is malformed");
    const auto rig = assets_.rig(rig_id);
    if (!rig) return rig.error();
    out.rig = *rig;
    if (!FrameReader(frames, out).read_until(ticks_.last)) return invalid("a frame is malformed");
    return read_tracks(FieldReader(tracks), out);
  }

  Status read_tracks(FieldReader tracks, Performance& out) {
    Status clips_found;
    const wire::ClipFinder find_clip = [&](state::AssetId id, anim::InPlace in_place) {
      if (!clips_found) return state::Playable();
      Result<state::Playable> clip = assets_.playable(id, out.rig, in_place);
      if (!clip) clips_found = clip.error();
      return clip ? *std::move(clip) : state::Playable();
    };
    for (std::size_t count = 1; !tracks.rest().empty(); ++count) {
      if (count > kMostCharacterTracks || ++track_count_ > kMostSegmentTracks) {
        return make_error(ErrorCode::kLimit, "there are too many tracks");
      }
      constexpr std::size_t kMostTrackBytes = 4096;
      const ByteView bytes = tracks.bytes();
      if (!tracks.ok() || bytes.size() > kMostTrackBytes) return invalid("a track is malformed");
      Result<state::Track> track = wire::decode_track(bytes, find_clip);
      if (!clips_found) return clips_found;
      if (!track) return track.error();
      out.timeline.record(*std::move(track));
    }
    return {};
  }

  FieldReader in_;
  std::uint32_t version_;
  TickRange ticks_;
  RecordedAssets& assets_;
  std::size_t track_count_ = 0;
};

}  // namespace

Result<std::vector<Performance>> read_performances(ByteView content, std::uint32_t version,
                                                   TickRange ticks, RecordedAssets& assets) {
  return SegmentReader(content, version, ticks, assets).read();
}

Status read_events(ByteView content, std::uint32_t version, TickRange ticks, TickRange wanted,
                   std::size_t most, std::vector<RecordedEvent>& out) {
  FieldReader segment(content);
  FieldReader in(segment.bytes());
  Tick previous = ticks.first;
  while (!in.rest().empty() && out.size() < most) {
    const Tick tick = ticks.first + static_cast<Tick>(in.number(ticks_after_first(ticks)));
    const std::uint64_t kind = in.number();
    const std::uint64_t character = in.number();
    const std::array texts{in.text(), in.text(), in.text(), in.text()};
    const float weight = version >= 2 ? in.real(0, limits::kMagnitude) : 0;
    const bool stopping = version >= 2 && in.number(1) != 0;
    if (tick < std::exchange(previous, tick)) in.fail();
    // Other kinds are for a later version to know.
    const bool known = kind >= 1 && kind <= static_cast<std::uint64_t>(EventKind::kState);
    if (!in.ok() || !known || tick < wanted.first || tick > wanted.last) continue;
    out.push_back({static_cast<EventKind>(kind), tick, character, std::string(texts[0]),
                   std::string(texts[1]), std::string(texts[2]), std::string(texts[3]), weight,
                   stopping});
  }
  if (!segment.ok() || !in.ok()) return invalid("an event is malformed");
  return {};
}

}  // namespace posewire::recording
