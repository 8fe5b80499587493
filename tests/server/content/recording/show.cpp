#include "tests/server/content/recording/show.h"

#include <algorithm>

#include "common/base/error.h"
#include "common/commands/check_command.h"
#include "server/content/packs.h"
#include "tests/support/finished_tick.h"
#include "tests/support/random_anim.h"
#include "tests/support/random_commands.h"
#include "tests/support/stage.h"

namespace posewire::recording {
namespace {

using test::random_between;

std::vector<std::string> tracks_of(const state::Timeline& timeline, RoomTime time) {
  std::vector<TrackState> states;
  timeline.states_at(time, states);
  std::vector<std::string> lines;
  lines.reserve(states.size());
  for (const TrackState& state : states) {
    lines.push_back(fmt::format("{} {} {} {} {} {} {}", state.track, state.clip, state.time,
                                state.speed, state.weight, anim::name_of(state.priority),
                                state.playing));
  }
  return lines;
}

template <typename SomeEvent>
std::string line_of(const SomeEvent& event) {
  return fmt::format("{} {} {} {} {}", name_of(event.kind), event.character, event.track,
                     event.name, event.value);
}

// Empty if there is none.
std::string difference(const Show::Seen& seen, const RecordedCharacter& character, RoomTime time) {
  if (character.id() != seen.id || character.name() != seen.name) return "it is another character";
  if (character.overridden_joints() != seen.overridden) return "other joints are overridden";
  if (tracks_of(character.timeline(), time) != seen.tracks) return "its tracks differ";
  anim::Pose pose;
  character.pose(pose);
  for (std::size_t index = 0; index < pose.properties().size(); ++index) {
    const float error = std::abs(pose.properties()[index] - seen.pose.properties()[index]);
    if (!(error < 1e-3F)) return fmt::format("property {} is {} out", index, error);
  }
  // The rigs reach about a metre, so an angle counts as a distance.
  const double error = glm::distance(character.root().position, seen.root.position) +
                       angle_between(character.root().rotation, seen.root.rotation) +
                       test::worst_distance(*seen.rig, pose, seen.pose);
  return error < 1e-4 ? "" : fmt::format("it is {} m out", error);
}

}  // namespace

Show::Show(unsigned seed, int tick_rate, Tick first_tick)
    : random_(seed),
      bundle_(test::random_bundle(random_, true)),
      room_({.tick_rate = tick_rate, .ground = -1}, first_tick) {
  content::load_built_in_rigs(room_);
  EXPECT_TRUE(test::succeeds(room_.load(*room::prepare(test::with_graphs(bundle_)))));
}

void Show::attempt(const Command& command, const std::string& kind) {
  if (room_.apply(command)) ++applied_[kind.empty() ? std::string(name_of(command)) : kind];
}

void Show::replace_clips() {
  anim::Clip clip = test::random_clip(random_, *bundle_.rigs[0].rig, {.duration = 0.8});
  clip.markers = {{"early", 0.3}};
  bundle_.clips[random_() % bundle_.clips.size()].clip = std::make_shared<const anim::Clip>(clip);
  if (room_.load(*room::prepare(test::with_graphs(bundle_)))) ++applied_["load"];
}

void Show::direct(const std::string& name) {
  if (room_.find(name) != nullptr && one_in(90)) attempt(Despawn{name});
  if (room_.find(name) == nullptr && one_in(3)) {
    attempt(Spawn{.character = name,
                  .rig = one_in(5) ? "r6" : "r",
                  .ties = one_in(2) ? Ties::kMix : Ties::kLatest});
  }
  const room::Character* character = room_.find(name);
  if (character == nullptr) return;
  while (one_in(4)) attempt(test::random_graph_command(random_, name));
  if (!one_in(8)) attempt(SetParameters{name, {{"u", random_between(random_, 0, 1)}}});
  if (one_in(30)) attempt(TimeScale{name, one_in(3) ? 0 : random_between(random_, 0.2F, 2)});
  if (one_in(40)) {
    attempt(Play{.character = name, .clip = "r/clip1", .root_motion = true}, "root motion");
  }
  if (one_in(2)) {
    const glm::dvec3 step(random_between(random_, -0.1F, 0.1F), 0, 0.05);
    attempt(Move{name, to_plain(character->root().position + step),
                 to_plain(test::random_rotation(random_, 0.3F))});
  }
  if (one_in(50)) {
    attempt(Move{name, Position{random_between(random_, -1e5F, 1e5F), 0, 0.1}, {}, true},
            "teleport");
  }
  if (one_in(60)) attempt(Drive{.character = name, .kinematic = one_in(2)});
  if (one_in(20)) attempt(Impulse{name, "j3", {2, 1, 0}});
}

void Show::note_truth() {
  Truth& truth = truth_[room_.tick()];
  room_.state().for_each_event([&](const Event& event) { truth.events.push_back(line_of(event)); });
  for (const auto& character : room_.characters()) {
    if (character->despawned()) continue;
    truth.characters.push_back({character->id(), character->name(),
                                character->info().rig_version->asset->rig, character->root(),
                                test::final_pose(room_, character->name()),
                                test::overridden_joints(room_, character->name()),
                                tracks_of(character->timeline(), room_.time())});
  }
}

void Show::run(int ticks, const std::function<void(const room::Room&)>& observe) {
  for (; ticks > 0; --ticks) {
    for (const char* name : {"ana", "bo", "cy"}) direct(name);
    if (one_in(40)) replace_clips();
    room_.finish_tick();
    if (observe) observe(room_);
    note_truth();
    room_.open_next_tick();
  }
}

std::vector<Block> Show::record(int ticks) {
  Recorder recorder;
  run(ticks,
      [&](const room::Room& room) { EXPECT_TRUE(test::succeeds(recorder.capture(room.state()))); });
  EXPECT_TRUE(test::succeeds(recorder.finish()));
  return recorder.take_blocks();
}

testing::AssertionResult Show::matches(Replay& replay, Tick tick) const {
  const auto failure = [tick] { return testing::AssertionFailure() << "tick " << tick << ": "; };
  const Status sought = replay.seek(replay.rate().time_of(tick));
  if (!sought) return failure() << sought.error().message;
  const Truth& truth = truth_.at(tick);
  if (replay.characters().size() != truth.characters.size()) return failure() << "the cast differs";
  for (std::size_t index = 0; index < truth.characters.size(); ++index) {
    const Seen& seen = truth.characters[index];
    const std::string fault = difference(seen, replay.characters()[index], replay.time());
    if (!fault.empty()) return failure() << seen.name << ": " << fault;
  }
  std::vector<std::string> events;
  for (const RecordedEvent& event : *replay.events(tick, tick)) {
    if (!event.track.empty()) events.push_back(line_of(event));
  }
  return events == truth.events ? testing::AssertionSuccess() : failure() << "the events differ";
}

testing::AssertionResult Show::matches_throughout(Replay& replay) const {
  for (Tick tick = replay.first_tick(); tick <= replay.last_tick(); ++tick) {
    if (testing::AssertionResult same = matches(replay, tick); !same) return same;
  }
  return testing::AssertionSuccess();
}

}  // namespace posewire::recording
