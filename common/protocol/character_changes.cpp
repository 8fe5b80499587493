#include "common/protocol/character_changes.h"

#include <posewire/v1/records.pb.h>

#include <google/protobuf/wire_format_lite.h>

#include <cmath>
#include <utility>

#include "common/assets/assets_message.h"
#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/commands/commands.h"

namespace posewire::wire {
namespace {

using ZigZag = google::protobuf::internal::WireFormatLite;
using EditMessage = v1::CharacterChanges::Edit;

constexpr int kKindBits = 4;

void write_entry(const CharacterChanges::Entry& entry, EditMessage& out) {
  out.set_request(entry.request);
  if (!entry.key.empty()) out.set_key(entry.key);
  if (entry.plays.empty()) return out.set_track(std::string(text_of(entry.track)));
  out.mutable_plays()->Add(entry.plays.begin(), entry.plays.end());
  const auto& [time_scale, own_speed, speed, seek, weight, stop, fade] = entry.edit;
  if (time_scale) out.set_time_scale(*time_scale);
  if (own_speed) out.set_own_speed(*own_speed);
  if (speed) out.set_speed(*speed);
  if (seek) out.set_seek(*seek);
  if (weight) out.set_weight(*weight);
  out.set_stop(stop);
  if ((weight || stop) && fade != kUsualFade) out.set_fade(fade.count());
}

Result<CharacterChanges::Entry> read_entry(const EditMessage& in) {
  CharacterChanges::Entry entry{
      {in.track().begin(), in.track().end()},
      {in.plays().begin(), in.plays().end()},
      {.stop = in.stop(), .fade = in.has_fade() ? Duration(in.fade()) : kUsualFade},
      in.request(),
      in.key()};
  state::TrackEdit& edit = entry.edit;
  if (in.has_time_scale()) edit.time_scale = in.time_scale();
  if (in.has_own_speed()) edit.own_speed = in.own_speed();
  if (in.has_speed()) edit.speed = in.speed();
  if (in.has_seek()) edit.seek = in.seek();
  if (in.has_weight()) edit.weight = in.weight();

  // Enough to apply it safely. The track that results is checked in turn.
  const bool sane = in.time_scale() >= 0 && in.time_scale() <= limits::kTimeScale &&
                    std::isfinite(in.own_speed()) && std::isfinite(in.speed()) && in.seek() >= 0 &&
                    in.seek() <= limits::kSeconds && std::isfinite(in.weight()) &&
                    edit.fade >= Duration(0) && edit.fade <= from_seconds(limits::kSeconds);
  if (!sane) return invalid("an edit of a track is malformed");
  return entry;
}

Status read_told_events(const v1::CharacterChanges& in, std::vector<ToldEvent>& out) {
  state::PlayId play = 0;
  int markers = 0;
  for (int index = 0; index < in.events_size(); ++index) {
    const std::uint64_t code = in.events(index);
    play += static_cast<std::uint64_t>(ZigZag::ZigZagDecode64(code >> kKindBits));
    ToldEvent event{static_cast<EventKind>(code % (1 << kKindBits)), play};
    if (event.kind == EventKind::kMarker) {
      ++index;
      if (index == in.events_size() || markers == in.marker_weights_size() ||
          in.events(index) / 2 >= limits::kMarkers || !std::isfinite(in.marker_weights(markers))) {
        return invalid("a marker event is malformed");
      }
      event.marker = static_cast<std::uint32_t>(in.events(index) / 2);
      event.stopping = in.events(index) % 2 != 0;
      event.weight = in.marker_weights(markers++);
    }
    // Other kinds are for a later version to know.
    const bool of_track = event.kind >= EventKind::kPlayed && event.kind <= EventKind::kMarker;
    if (of_track || event.kind == EventKind::kState) out.push_back(event);
  }
  return {};
}

}  // namespace

void CharacterChanges::add(const state::Track* known, const state::Track& track, RoomTime tick,
                           std::uint64_t request) {
  const std::optional<state::TrackEdit> edit = known != nullptr && track.since == tick
                                                   ? state::TrackEdit::between(*known, track)
                                                   : std::nullopt;
  if (!edit) {
    return entries.push_back(
        {.track = encode(track, tick), .request = request, .key = for_owner ? track.key : ""});
  }
  const bool same_as_last = !entries.empty() && !entries.back().plays.empty() &&
                            entries.back().edit == *edit && entries.back().request == request;
  if (!same_as_last) entries.push_back({.edit = *edit, .request = request});
  entries.back().plays.push_back(track.id);
}

void CharacterChanges::add(const state::TrackEvent& event) {
  const Marker* first = event.track->clip.info->markers.data();
  events.push_back({event.kind, event.track->id,
                    static_cast<std::uint32_t>(event.marker != nullptr ? event.marker - first : 0),
                    event.weight, event.stopping});
}

void CharacterChanges::add(std::span<const state::Parameter> named) {
  for (const state::Parameter& parameter : named) parameters.push_back(parameter.name);
}

Bytes encode(const CharacterChanges& changes) {
  v1::CharacterChanges out;
  for (const CharacterChanges::Entry& entry : changes.entries) write_entry(entry, *out.add_edits());
  state::PlayId play = 0;
  for (const ToldEvent& event : changes.events) {
    const auto step = static_cast<std::int64_t>(event.play - std::exchange(play, event.play));
    out.add_events(ZigZag::ZigZagEncode64(step) << kKindBits |
                   static_cast<std::uint64_t>(event.kind));
    if (event.kind != EventKind::kMarker) continue;
    out.add_events(2 * event.marker + (event.stopping ? 1 : 0));
    out.add_marker_weights(event.weight);
  }
  out.mutable_parameters()->Add(changes.parameters.begin(), changes.parameters.end());
  if (changes.lag) {
    out.add_lag(changes.lag->from.count());
    out.add_lag(changes.lag->to.count());
  }
  return serialize_asset(out);
}

Result<CharacterChanges> decode_character_changes(ByteView bytes) {
  v1::CharacterChanges in;
  if (!parse_quietly(bytes, in)) return invalid("a character's changes are malformed");
  CharacterChanges changes;
  for (const EditMessage& edit : in.edits()) {
    Result<CharacterChanges::Entry> entry = read_entry(edit);
    if (!entry) return entry.error();
    changes.entries.push_back(*std::move(entry));
  }
  if (const Status read = read_told_events(in, changes.events); !read) return read.error();
  for (const std::string& name : in.parameters()) {
    if (const Status named = check_name("parameter", name); !named) return named.error();
    changes.parameters.push_back(name);
  }
  if (in.lag_size() == 2) {
    const auto within_limits = [](std::int64_t lag) {
      return std::clamp(Duration(lag), Duration(0), playout::kLongestLag);
    };
    changes.lag = {.from = within_limits(in.lag(0)), .to = within_limits(in.lag(1))};
  }
  return changes;
}

}  // namespace posewire::wire
