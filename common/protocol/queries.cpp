#include "common/protocol/queries.h"

#include <posewire/v1/queries.pb.h>

#include <array>

#include "common/assets/assets_message.h"
#include "common/base/error.h"
#include "common/commands/commands.h"
#include "common/protocol/records.h"

namespace posewire::wire {
namespace {

template <typename Place, typename Numbers>
void put_transform(const Place& at, const Quat& turn, const Vec3& scale, Numbers& out) {
  using Number = typename Numbers::value_type;
  const std::array<Number, 10> numbers{at.x,   at.y,   at.z,    turn.x,  turn.y,
                                       turn.z, turn.w, scale.x, scale.y, scale.z};
  out.Add(numbers.begin(), numbers.end());
}

template <typename Out, typename Numbers>
Out transform_from(const Numbers& in) {
  if (in.size() != 10) return {};
  const auto part = [&](int index) { return static_cast<float>(in[index]); };
  return {{in[0], in[1], in[2]}, {part(3), part(4), part(5), part(6)}, {part(7), part(8), part(9)}};
}

void put_snapshot(const Snapshot& snapshot, v1::Answer& out) {
  const auto put_world = [](const WorldTransform& world, auto* numbers) {
    put_transform(world.position, world.rotation, world.scale, *numbers);
  };
  out.set_time(snapshot.time);
  put_world(snapshot.root, out.mutable_root());
  for (const auto& [name, parent, local, world] : snapshot.joints) {
    v1::Answer::Joint& joint = *out.add_joints();
    joint.mutable_name()->assign(name);
    joint.set_parent(parent);
    put_transform(local.translation, local.rotation, local.scale, *joint.mutable_local());
    put_world(world, joint.mutable_world());
  }
  for (const auto& [target, name, value] : snapshot.properties) {
    v1::Answer::Property& property = *out.add_properties();
    property.mutable_target()->assign(target);
    property.mutable_name()->assign(name);
    property.set_value(value);
  }
  for (const TrackState& state : snapshot.tracks) {
    v1::Answer::Track& track = *out.add_tracks();
    track.mutable_track()->assign(state.track);
    track.mutable_clip()->assign(state.clip);
    track.set_time(state.time);
    track.set_duration(state.duration);
    track.set_speed(state.speed);
    track.set_weight(state.weight);
    track.set_priority(static_cast<std::uint32_t>(state.priority));
    track.set_looped(state.looped);
    track.set_additive(state.additive);
    track.set_playing(state.playing);
    track.mutable_state()->assign(state.state);
  }
}

Result<Snapshot> snapshot_from(const v1::Answer& in) {
  Snapshot out{.time = in.time(), .root = transform_from<WorldTransform>(in.root())};
  for (const v1::Answer::Joint& joint : in.joints()) {
    if (joint.parent() < -1 || joint.parent() >= std::ssize(out.joints))
      return invalid("a snapshot has a joint before its parent");
    out.joints.push_back({joint.name(), joint.parent(), transform_from<Transform>(joint.local()),
                          transform_from<WorldTransform>(joint.world())});
  }
  for (const v1::Answer::Property& property : in.properties())
    out.properties.push_back({property.target(), property.name(), property.value()});
  for (const v1::Answer::Track& track : in.tracks()) {
    out.tracks.push_back({track.track(), track.clip(), track.time(), track.duration(),
                          track.speed(), track.weight(), static_cast<Priority>(track.priority()),
                          track.looped(), track.additive(), track.playing(), track.state()});
  }
  return out;
}

}  // namespace

Bytes encode_query(const Query& query) {
  v1::Query out;
  out.set_id(query.id);
  out.set_kind(static_cast<v1::Query::Kind>(query.kind));
  out.set_subject(query.subject);
  if (query.time) out.set_time(*query.time);
  out.set_viewer(query.viewer);
  if (query.drawn_at) out.set_drawn_at(*query.drawn_at);
  out.set_clips_only(query.clips_only);
  return serialize_asset(out);
}

Result<Query> decode_query(ByteView bytes) {
  v1::Query in;
  if (!parse_quietly(bytes, in) || !v1::Query::Kind_IsValid(in.kind()))
    return invalid("a query is malformed");
  return Query{in.id(),        static_cast<Query::Kind>(in.kind()),
               in.subject(),   in.has_time() ? std::optional(in.time()) : std::nullopt,
               in.viewer(),    in.has_drawn_at() ? std::optional(in.drawn_at()) : std::nullopt,
               in.clips_only()};
}

Bytes encode_answer(const Answer& answer) {
  v1::Answer out;
  out.set_query(answer.query);
  if (answer.refusal) out.mutable_refusal()->assign(text_of(encode_goodbye(*answer.refusal)));
  for (const auto& [name, duration, looped] : answer.clips) {
    v1::Answer::Clip& clip = *out.add_clips();
    clip.mutable_name()->assign(name);
    clip.set_duration(duration);
    clip.set_looped(looped);
  }
  if (!answer.snapshot.joints.empty()) put_snapshot(answer.snapshot, out);
  return serialize_asset(out);
}

Result<DecodedAnswer> decode_answer(ByteView bytes) {
  const auto in = std::make_shared<v1::Answer>();
  if (!parse_quietly(bytes, *in)) return invalid("an answer is malformed");
  Result<Snapshot> snapshot = snapshot_from(*in);
  if (!snapshot) return snapshot.error();
  Answer answer{.query = in->query(), .snapshot = *std::move(snapshot)};
  if (!in->refusal().empty()) answer.refusal = decode_goodbye(bytes_of(in->refusal()));
  for (const v1::Answer::Clip& clip : in->clips())
    answer.clips.push_back({clip.name(), clip.duration(), clip.looped()});
  return DecodedAnswer{std::move(answer), in};
}

Bytes encode_feed(std::span<const Event> of_one_tick) {
  v1::Feed feed;
  for (const Event& event : of_one_tick) {
    feed.set_time(event.time);
    v1::Feed::Event& out = *feed.add_events();
    out.set_kind(static_cast<std::uint32_t>(event.kind));
    out.mutable_character()->assign(event.character);
    out.mutable_track()->assign(event.track);
    out.mutable_name()->assign(event.name);
    out.mutable_value()->assign(event.value);
    out.set_weight(event.weight);
    out.set_stopping(event.stopping);
    if (event.kind != EventKind::kRootMotion) continue;
    for (const float part : {event.travel.x, event.travel.y, event.travel.z}) out.add_travel(part);
    out.set_turn(event.turn);
  }
  return serialize_asset(feed);
}

Status decode_feed(ByteView bytes, state::EventBuffer& out) {
  v1::Feed feed;
  if (!parse_quietly(bytes, feed)) return invalid("the feed is malformed");
  for (const v1::Feed::Event& in : feed.events()) {
    if (in.kind() == 0 || in.kind() > static_cast<std::uint32_t>(EventKind::kRootMotion)) continue;
    out.add({static_cast<EventKind>(in.kind()), feed.time(), in.character(), in.track(), in.name(),
             in.value(), in.weight(), in.stopping(),
             in.travel_size() == 3 ? Vec3{in.travel(0), in.travel(1), in.travel(2)} : Vec3(),
             in.turn()});
  }
  return {};
}

}  // namespace posewire::wire
