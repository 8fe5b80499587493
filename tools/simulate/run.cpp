#include "tools/simulate/run.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "server/content/packs.h"

namespace posewire::sim {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kServer = "server";
// For viewers whose link never comes back. Longer than a connection takes to time out.
constexpr Duration kLongestOverrun = 15s;

Report::PoseLine describe(const Character& character, RoomTime display) {
  Report::PoseLine line{
      .character = character.name(),
      .joints = character.world_pose(),
      .property_names = {character.properties().begin(), character.properties().end()},
      .properties = character.property_values(),
      .tracks = character.tracks(),
      .lag = to_seconds(display) - character.time()};
  for (const JointInfo& joint : character.joints()) line.joint_names.push_back(joint.name);
  return line;
}

class Run {
 public:
  Run(const Scenario& scenario, const RunHooks& hooks)
      : scenario_(scenario),
        hooks_(hooks),
        report_(scenario.world.start, hooks.output),
        world_(scenario.world),
        rate_(scenario.world.room.tick_rate),
        last_tick_(rate_.at_or_after(scenario.end)) {}

  Status go() {
    for (const Load& asset : scenario_.assets) {
      if (Status loaded = load(asset); !loaded) return loaded;
    }
    schedule();
    world_.before_tick = [this](room::Room& room) {
      apply_steps(room);
      std::ranges::for_each(room.take_new_warnings(), hooks_.warn);
    };
    world_.after_tick = [this](const room::Room& room) { observe(room); };
    world_.after_update = [this](World::Peer& peer, bool is_frame) {
      observe(watchers_.at(peer.name), *peer.client, is_frame);
    };

    world_.run_until(std::max(scenario_.end, rate_.time_of(last_tick_)));
    while (world_.room().tick() <= last_tick_) world_.run_for(rate_.interval());  // After a stall.
    for (auto& [name, watcher] : watchers_) note_traffic(watcher);

    const RoomTime deadline = world_.now() + kLongestOverrun;
    const auto is_done = [this](const auto& entry) { return has_seen_the_end(entry.second); };
    while (status_ && !std::ranges::all_of(watchers_, is_done) && world_.now() < deadline) {
      world_.run_for(rate_.interval());
    }
    world_.run_for(100ms);  // Whatever the last packets held is released in the frames after them.
    if (!status_) return status_;
    for (const Scenario::Viewer& viewer : scenario_.viewers) {
      report_.summary(viewer.setup.name, watchers_.at(viewer.setup.name).summary);
    }
    return {};
  }

 private:
  struct Watcher {
    World::Peer* peer = nullptr;
    std::size_t next_probe = 0;
    RoomTime wake_at;                        // Of the update that is scheduled to meet that probe.
    std::map<CommandId, std::size_t> asked;  // The step of each unanswered command.
    std::set<std::string, std::less<>> predicted;
    std::uint64_t last_record = 0;  // Where its records stream stood at the end.
    bool closed = false;
    Report::Summary summary;
  };

  Status load(const Load& asset) {
    const auto pack = content::import_pack(asset);
    if (!pack) return pack.error();
    for (const std::string& warning : (*pack)->warnings) hooks_.warn(warning);
    return world_.room().load(*pack);
  }

  void schedule() {
    for (const Scenario::Viewer& viewer : scenario_.viewers) {
      Watcher& watcher = watchers_[viewer.setup.name];
      if (viewer.join_at > scenario_.end) continue;
      world_.at(viewer.join_at, [this, &viewer, &watcher] {
        const Result<World::Peer*> peer = world_.join(viewer.setup);
        if (peer) watcher.peer = *peer;
        if (!peer) status_ = located("viewer " + quote(viewer.setup.name), peer.error());
      });
    }
    for (std::size_t index = 0; index < scenario_.steps.size(); ++index) {
      const Scenario::Step& step = scenario_.steps[index];
      if (step.at == kNever) continue;
      const Tick tick = rate_.at_or_after(step.at);
      if (step.by.empty()) {
        server_steps_.emplace(tick, index);
      } else {
        world_.at(std::min(step.at, rate_.time_of(tick)), [this, index] { send_step(index); });
      }
    }
  }

  bool is_ray(std::size_t step) const {
    const Result<Command>& command = scenario_.steps[step].command;
    return command &&
           (std::holds_alternative<Raycast>(*command) || std::holds_alternative<Sweep>(*command));
  }

  void apply_steps(room::Room& room) {
    for (auto [entry, end] = server_steps_.equal_range(room.tick()); entry != end; ++entry) {
      const Result<Command>& command = scenario_.steps[entry->second].command;
      const Status applied = command ? content::apply(room, *command) : command.error();
      report_.outcome(entry->second,
                      applied ? Outcome{.warning = room.warning()} : Outcome{applied.error()},
                      false);
      if (applied && is_ray(entry->second)) rays_.push_back(entry->second);
    }
  }

  void send_step(std::size_t index) {
    const Scenario::Step& step = scenario_.steps[index];
    Watcher& watcher = watchers_.at(step.by);
    if (!step.command) return report_.outcome(index, {step.command.error()}, false);
    if (watcher.peer == nullptr)
      return report_.outcome(index, {invalid("viewer {} has not joined", quote(step.by))}, false);
    world_.update(*watcher.peer);
    Client& client = *watcher.peer->client;
    const Status shown = step.predict ? client.predict(std::get<Play>(*step.command)) : Status();
    if (!shown) return report_.outcome(index, {shown.error()}, false);
    const Result<CommandId> sent = step.predict ? CommandId{0} : client.send(*step.command);
    if (!sent) return report_.outcome(index, {sent.error()}, false);
    if (*sent != 0) watcher.asked.emplace(*sent, index);
    if (!std::holds_alternative<Focus>(*step.command))
      watcher.predicted.emplace(character_of(*step.command));
    world_.update(*watcher.peer);
  }

  void observe(const room::Room& room) {
    if (room.tick() > last_tick_) return;
    room.state().for_each_event([this](const Event& event) { report_.event(kServer, event); });
    for (const std::size_t step : std::exchange(rays_, {})) {
      report_.outcome(step, *world_.host().answer(*scenario_.steps[step].command), true);
    }
    const auto& probes = scenario_.probes;
    for (; next_probe_ < probes.size() && rate_.at_or_after(probes[next_probe_]) <= room.tick();
         ++next_probe_) {
      for (const room::CharacterState& character : room.state().characters)
        probe(room.state(), character, probes[next_probe_]);
    }
    for (const room::CharacterState& character : room.state().characters) {
      travel_[character.info->id] = travel_to(room.state(), character, room.state().time());
      if (character.despawned) travel_.erase(character.info->id);
    }
    for (auto& [name, watcher] : watchers_) note_traffic(watcher);
    if (hooks_.after_tick) hooks_.after_tick(room);
  }

  anim::RootStep travel_to(const room::TickState& state, const room::CharacterState& character,
                           RoomTime time) {
    return travel_[character.info->id].then(character.root_motion(state.previous_time(), time));
  }

  void probe(const room::TickState& state, const room::CharacterState& character, RoomTime asked) {
    const RoomTime tick_time = state.time();
    const bool on_tick = asked + TickRate::kSlack >= tick_time;
    const bool just_spawned = character.info->first_tick == state.tick;
    if (on_tick ? character.despawned : just_spawned) return;
    const RoomTime time = on_tick ? tick_time : asked;
    character.timeline->states_at(time, track_states_);
    Report::PoseLine line{.character = character.info->name(),
                          .joints = true_pose_.at(state, character, time),
                          .tracks = track_states_};
    line.properties = true_pose_.properties();
    line.travel = travel_to(state, character, time);
    for (const anim::Joint& joint : character.info->rig().joints())
      line.joint_names.emplace_back(joint.name);
    for (const anim::Property& property : character.info->rig().properties())
      line.property_names.push_back({property.target, property.name});
    report_.pose(kServer, asked, line);
  }

  void note_traffic(Watcher& watcher) {
    if (watcher.peer == nullptr) return;
    watcher.summary.bytes = watcher.peer->down.stats().bytes_sent;
    if (const replication::Viewer* viewer = world_.host().find_viewer(watcher.peer->name)) {
      watcher.summary.asset_bytes = viewer->traffic().asset_bytes;
      watcher.last_record = viewer->channel().progress(net::Stream::kRecords).queued;
    }
  }

  void observe(Watcher& watcher, const Client& client, bool is_frame) {
    if (watcher.peer == nullptr) return;
    const std::string& who = watcher.peer->name;
    for (const Event& event : client.events()) {
      if (from_seconds(event.time) <=
          rate_.time_of(last_tick_).time_since_epoch() + TickRate::kSlack)
        report_.event(who, event);
    }
    for (const Reply& reply : client.replies()) {
      const std::size_t step = watcher.asked.extract(reply.command).mapped();
      report_.outcome(step, reply.outcome, is_ray(step));
    }
    const bool is_lost = client.close_reason().has_value();
    if (is_lost && !watcher.closed) report_.closed(who, world_.now(), *client.close_reason());
    watcher.closed = is_lost;
    if (client.state() != ConnectionState::kConnected) return;

    const RoomTime display(from_seconds(client.time()));
    meet_probes(watcher, display);
    if (!is_frame || display > scenario_.end) return;
    watcher.summary.delay.add(to_seconds(world_.now() - world_.time_lost() - display));
    for (const Character& character : client.characters()) {
      watcher.summary.display.sample(
          character, world_.room(),
          character.owned() && watcher.predicted.contains(character.name()));
    }
  }

  // Adds updates between frames, so that one falls on the very moment of each probe.
  void meet_probes(Watcher& watcher, RoomTime display) {
    for (; watcher.next_probe < scenario_.probes.size(); ++watcher.next_probe) {
      const RoomTime asked = scenario_.probes[watcher.next_probe];
      const RoomTime tick_time = rate_.time_of(rate_.at_or_after(asked));
      const Duration left = (asked + TickRate::kSlack >= tick_time ? tick_time : asked) - display;
      if (left > 0ns) {
        if (left < 50ms && watcher.wake_at <= world_.now()) {
          watcher.wake_at = world_.now() + safe_step_toward(left);
          world_.at(watcher.wake_at, [this, &watcher] { world_.update(*watcher.peer); });
        }
        return;
      }
      if (left < -TickRate::kSlack) {
        hooks_.warn(
            fmt::format("viewer {} has no pose at {:g} s: its clock started later, or jumped",
                        quote(watcher.peer->name), to_seconds(asked - scenario_.world.start)));
        continue;
      }
      for (const Character& character : watcher.peer->client->characters())
        report_.pose(watcher.peer->name, asked, describe(character, display));
    }
  }

  bool has_seen_the_end(const Watcher& watcher) {
    if (watcher.peer == nullptr || watcher.peer->client->state() == ConnectionState::kClosed)
      return true;
    const replication::Viewer* viewer = world_.host().find_viewer(watcher.peer->name);
    const Client& client = *watcher.peer->client;
    return viewer != nullptr &&
           viewer->channel().progress(net::Stream::kRecords).acked >= watcher.last_record &&
           watcher.asked.empty() && client.newest_tick() >= last_tick_ &&
           client.time() > to_seconds(rate_.time_of(last_tick_));
  }

  const Scenario& scenario_;
  const RunHooks& hooks_;
  Report report_;
  World world_;
  TickRate rate_;
  Tick last_tick_;
  Status status_;

  std::multimap<Tick, std::size_t> server_steps_;
  std::vector<std::size_t> rays_;  // And sweeps. They are cast once their tick has been evaluated.
  std::map<room::CharacterId, anim::RootStep> travel_;  // Up to the tick before.
  std::size_t next_probe_ = 0;
  std::map<std::string, Watcher> watchers_;
  TruePose true_pose_;
  std::vector<TrackState> track_states_;
};

}  // namespace

Status run(const Scenario& scenario, const RunHooks& hooks) {
  for (const std::string& warning : scenario.warnings) hooks.warn(warning);
  return Run(scenario, hooks).go();
}

}  // namespace posewire::sim
