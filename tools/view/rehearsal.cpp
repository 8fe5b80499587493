#include "tools/view/rehearsal.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/state/machines.h"
#include "tools/view/details.h"

namespace posewire::view {
namespace {

constexpr const char* kActor = "actor";
constexpr int kRehearsalTickRate = 60;
constexpr double kLongestAdvance = 2;  // Seconds; after a longer gap it does not catch up.

RoomOptions rehearsal_options() {
  RoomOptions options;
  options.tick_rate = kRehearsalTickRate;
  return options;
}

}  // namespace

Rehearsal::Rehearsal(std::shared_ptr<const room::AssetPack> pack, std::string graph)
    : pack_(std::move(pack)), graph_(std::move(graph)), room_(rehearsal_options()) {}

Result<std::unique_ptr<Rehearsal>> Rehearsal::start(
    const std::shared_ptr<const room::AssetPack>& pack, const std::string& graph,
    const Rehearsal* earlier) {
  auto made = std::make_unique<Rehearsal>(pack, graph);
  Status status = made->room_.load(pack);
  if (status) status = made->room_.apply(Spawn{.character = kActor, .rig = pack->bundle.name});
  if (!status) return status.error();
  if (earlier != nullptr && earlier->graph_ == graph) {
    const auto [state, phase] = earlier->progress();
    if (made->play(state, state.empty() ? std::optional(phase) : std::nullopt)) return made;
  }
  if (status = made->play("", std::nullopt); !status) return status.error();
  return made;
}

// It plays on the spot, as it would in a game that moves the root itself.
Status Rehearsal::play(const std::string& state, std::optional<double> phase) {
  const Status played = room_.apply(Play{.character = kActor,
                                         .clip = pack_->bundle.full_name(graph_),
                                         .track = graph_,
                                         .fade = 0,
                                         .time = phase,
                                         .restart = true,
                                         .hold = true,
                                         .root_motion = true,
                                         .state = state});
  if (played) run(0);
  return played;
}

Status Rehearsal::take(const Cue& cue) {
  if (!cue.state.empty()) return play(cue.state, std::nullopt);
  const Status taken =
      cue.phase ? room_.apply(Adjust{.character = kActor, .track = graph_, .time = cue.phase})
                : room_.apply(Trigger{kActor, cue.trigger});
  if (taken) run(0);
  return taken;
}

Status Rehearsal::advance(double playhead, const std::map<std::string, double>& parameters) {
  const double elapsed = playhead - std::exchange(playhead_, playhead).value_or(playhead);
  if (parameters != parameters_ && !parameters.empty()) {
    if (Status set = room_.apply(SetParameters{kActor, parameters}); !set) return set;
    parameters_ = parameters;
  } else if (elapsed <= 0) {
    return {};
  }
  run(std::clamp(elapsed, 0.0, kLongestAdvance));
  return {};
}

// A time scale holds from its tick to the next, so the last tick stops the clock at just that time.
void Rehearsal::run(double seconds) {
  const double ticks = std::ceil(seconds * kRehearsalTickRate);
  for (int count = 0; count < ticks; ++count) {
    tick(static_cast<float>(seconds * kRehearsalTickRate / ticks));
    clock_ += seconds / ticks;
  }
  tick(0);
  const room::TickState& state = room_.state();
  state.pose_at(state.characters.front(), state.tick, scratch_, pose_);
}

void Rehearsal::tick(float time_scale) {
  static_cast<void>(room_.apply(TimeScale{kActor, time_scale}));  // It is from 0 to 1.
  room_.finish_tick();
  room_.state().for_each_event([this](Event event) {
    event.time = clock_;
    if (events_.size() == kEventsShown) events_.pop_front();
    events_.push_back(event_json(event));
  });
  room_.open_next_tick();
}

const state::Timeline& Rehearsal::timeline() const {
  return *room_.state().characters.front().timeline;
}

Rehearsal::Progress Rehearsal::progress() const {
  const RoomTime now = room_.state().time();
  const state::Track* track = timeline().playing(graph_, now);
  if (track != nullptr && track->clip.info->machine() != nullptr)
    track = state::current_state(timeline(), *track);
  if (track == nullptr) return {};
  const double duration = track->duration();
  return {track->state, duration > 0 ? timeline().motion_of(*track, now).time / duration : 0};
}

json::Json Rehearsal::json() const {
  json::Json mixes = json::Json::array();
  const auto add_mix = [&](const state::ClipInfo& clip) {
    if (!clip.space) return;
    std::vector<double> weights(clip.parts.size());
    for (const auto& [sample, weight] : timeline().mix_of(clip, room_.state().time()))
      weights[sample] += weight;
    mixes.push_back(
        {{"blend", clip.name.substr(pack_->bundle.name.size() + 1)}, {"weights", weights}});
  };
  const state::ClipInfo& whole = room_.catalog().find_clip(pack_->bundle.full_name(graph_))->info;
  add_mix(whole);
  for (const auto& part : whole.parts) add_mix(*part);
  const auto [state, phase] = progress();
  return {{"state", state}, {"phase", phase}, {"mixes", std::move(mixes)}};
}

json::Json Rehearsal::details(std::string_view character) const {
  const RoomTime now = room_.state().time();
  std::vector<TrackState> tracks;
  timeline().states_at(now, tracks);
  // Their speeds are 0 as they stand, with the clock stopped.
  auto listed = tracks.begin();
  timeline().for_each_at(now,
                         [&](const state::Track& track) { listed++->speed = track.own_speed; });
  Details details(character, tracks);
  details.set_drivers(*pack_->bundle.rigs.front().rig, influences_at(timeline(), now),
                      Ties::kLatest, {});
  for (const json::Json& event : events_) details.add_event(event);
  return std::move(details).finish();
}

}  // namespace posewire::view
