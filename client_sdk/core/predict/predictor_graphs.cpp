// The predictor's part in what the server does by itself in each tick: machines, the pace of
// blends, and the time scale.
#include <algorithm>
#include <utility>

#include "client_sdk/core/predict/predictor.h"
#include "common/base/limits.h"
#include "common/state/machines.h"
#include "common/state/pacing.h"
#include "common/state/sync.h"

namespace posewire::sdk {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPacingStep = 16ms;  // About a frame. It only has to be short.

}  // namespace

void Predictor::predict(const SetParameters& set, CommandId command, RoomTime now) {
  const Duration fade = from_seconds(set.fade);
  for (const auto& [name, value] : set.parameters) {
    auto known = std::ranges::find(parameters_, name, &SetParameter::name);
    if (known == parameters_.end()) {
      if (parameters_.size() == limits::kParameters) continue;  // The server will refuse it.
      known = parameters_.insert(known, {name});
    }
    *known = {name, command, fade};
    const float shown = shown_.parameter(name, now);
    shown_.parameters().find_or_add(name).record(
        {now, fade, shown, static_cast<float>(value), time_scale_});
  }
  run_machines(now, {}, true);
  pace_blends(now);
}

void Predictor::predict(const Trigger& trigger, CommandId command, RoomTime now) {
  const state::PlayId first = next_play_id();
  run_machines(now, {&trigger.name, 1}, true);
  for (Play& play : plays_) {
    if (play.shown_id >= first && !play.local_only) play.trigger = command;
  }
  pace_blends(now);
}

void Predictor::give_up_on_triggers(CommandId last, RoomTime now) {
  for (Play& play : plays_) {
    if (play.trigger == 0 || play.trigger > last) continue;
    play.trigger = 0;
    const state::PlayHistory* shown = shown_.find(play.shown_id);
    if (!play.on_server && shown != nullptr) expect_until(shown->back().machine, now);
  }
}

// A machine's lead is on the character's clock, so in slow motion the server takes longer to
// follow.
void Predictor::wait_for_slow_time(RoomTime now) {
  if (time_scale_ >= 1) return;
  for (Play& play : plays_) {
    const state::PlayHistory* shown =
        play.expected_until > now ? shown_.find(play.shown_id) : nullptr;
    if (shown != nullptr && shown->back().machine != 0)
      *play.expected_until += from_seconds(to_seconds(now - time_) * (1 - time_scale_));
  }
}

void Predictor::expect_until(state::PlayId machine, RoomTime time) {
  for (Play& play : plays_) {
    const state::PlayHistory* shown = play.expected_until ? shown_.find(play.shown_id) : nullptr;
    if (shown != nullptr && shown->back().machine == machine) play.expected_until = time;
  }
}

// A machine that is level with the server's needs running only when the owner gives it something.
void Predictor::run_machines(RoomTime now, std::span<const std::string> triggers, bool has_input) {
  for (std::size_t index = 0; index < shown_.plays().size(); ++index) {
    const state::Track& machine = shown_.plays()[index].back();
    const state::Track* current =
        machine.clip.info->machine() != nullptr ? current_state(shown_, machine) : nullptr;
    if (current == nullptr) continue;
    const bool local_only = is_local_only(machine);
    const bool is_ahead = std::ranges::count(plays_, current->id, &Play::shown_id) > 0;
    if (!local_only && !(owned_ && (has_input || is_ahead))) continue;

    const state::PlayId id = machine.id;
    state::Changes changes = plan_transition(shown_, now, machine, triggers, next_play_id());
    if (changes.empty() || !changes.back().clip.has_curves()) continue;
    for (state::Track& change : changes) {
      Play& play = take_over(change, local_only, now);
      if (!local_only) play.expected_until = now;
      shown_.record(std::move(change));
    }
    expect_until(id, now + kPatience);
  }
}

void Predictor::pace_blends(RoomTime now) {
  for (const Play& play : plays_) {
    const state::PlayHistory* shown = shown_.find(play.shown_id);
    if (shown == nullptr || !shown->back().clip.info->space) continue;
    if (auto change = pace(shown_, *shown, now, kPacingStep)) shown_.record(*std::move(change));
  }
  state::resync(shown_, now);
}

void Predictor::follow_time_scale(RoomTime now) {
  const float scale = shown_.time_scale_at(now);
  if (std::exchange(time_scale_, scale) == scale) return;
  shown_.parameters().rescale(now, scale);
  for (const Play& play : plays_) {
    const state::PlayHistory* shown = shown_.find(play.shown_id);
    if (shown == nullptr || shown->back().has_ended_at(now)) continue;
    state::Track scaled = shown->back().changed_at(now);
    scaled.set_time_scale(scale);
    shown_.record(std::move(scaled));
  }
}

// The frame before must be past the server's step too, since it is drawn again to find a
// correction.
bool Predictor::release_parameters() {
  return 0 < std::erase_if(parameters_, [&](const SetParameter& parameter) {
           if (parameter.shown_until > time_) return false;
           shown_.parameters().erase(parameter.name);
           return true;
         });
}

bool Predictor::run_graphs(RoomTime now) {
  bool revised = release_parameters();
  wait_for_slow_time(now);
  for (Play& play : plays_) {
    if (!play.expected_until || *play.expected_until > now) continue;
    play.expected_until.reset();
    if (play.is_settled()) revised = reconcile(play, now) || revised;
  }
  follow_time_scale(now);
  run_machines(now, {}, false);
  pace_blends(now);
  return revised;
}

}  // namespace posewire::sdk
