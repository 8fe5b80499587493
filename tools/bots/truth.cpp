#include "tools/bots/truth.h"

#include <utility>

#include "common/base/error.h"
#include "server/content/packs.h"

namespace posewire::bots {
namespace {

constexpr int kHistorySeconds = 4;  // More than any client's delay.

RoomOptions options_for(const Settings& settings, TickRate rate) {
  return {.tick_rate = rate.per_second(),
          .gravity = {0, static_cast<float>(-settings.gravity), 0},
          .ground = settings.ground,
          .history = kHistorySeconds};
}

}  // namespace

Truth::Truth(const Settings& settings, const Packs& packs, std::string prefix, TickRate rate,
             Tick first)
    : room_(options_for(settings, rate), first), prefix_(std::move(prefix)), confirmed_(first - 1) {
  content::load_built_in_rigs(room_);
  // A load fails only for the sake of a character, and there is none yet.
  for (const auto& pack : packs) static_cast<void>(room_.load(pack));
}

void Truth::record(Tick tick, std::vector<Command> commands, std::string owner) {
  recorded_.emplace(tick, Recorded{std::move(commands), std::move(owner)});
}

std::optional<double> Truth::age_of(std::string_view character, double time) const {
  const room::Character* found = room_.find(character);
  if (found == nullptr) return std::nullopt;
  return time - to_seconds(room_.rate().time_of(found->info().first_tick));
}

Status Truth::apply(const Command& command, const std::string& owner,
                    const std::function<void(const Event&)>& visit) {
  if (const auto* despawn = std::get_if<Despawn>(&command)) {
    despawned_.emplace(despawn->character, room_.tick());
    visit({EventKind::kLeft, to_seconds(room_.time()), despawn->character});
    return {};
  }
  if (const auto* spawn = std::get_if<Spawn>(&command)) {
    visit({EventKind::kEntered, to_seconds(room_.time()), spawn->character});
  }
  return content::apply(room_, command, {owner.empty() ? Role::kController : Role::kOwner, owner});
}

Status Truth::advance(const std::function<void(const Event&)>& visit) {
  const Tick tick = room_.tick();
  while (!recorded_.empty() && recorded_.begin()->first <= tick) {
    const Recorded due = std::move(recorded_.extract(recorded_.begin()).mapped());
    for (const Command& command : due.commands) {
      const Status applied = apply(command, due.owner, visit);
      if (!applied)
        return located("the server accepted what it should have refused", applied.error());
    }
  }
  std::erase_if(despawned_, [&](const auto& entry) {
    const bool forgotten = tick - entry.second > kHistorySeconds * room_.options().tick_rate;
    return forgotten && room_.apply(Despawn{entry.first});
  });
  room_.finish_tick();
  room_.state().for_each_event([&](const Event& event) {
    const auto gone = despawned_.find(event.character);
    const bool is_present =
        gone == despawned_.end() ? room_.find(event.character) != nullptr : gone->second == tick;
    if (is_present) visit(event);
  });
  room_.open_next_tick();
  return {};
}

}  // namespace posewire::bots
