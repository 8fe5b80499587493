#include "tools/bots/pilot.h"

#include "common/commands/check_command.h"
#include "tools/bots/analog.h"

namespace posewire::bots {

bool Pilot::owns(std::string_view character, const Truth& truth) const {
  return truth.covers(character) &&
         viewer_ == settings_->viewer_name(AnalogPlayer::place_of(character) + 1);
}

void Pilot::note_fault(std::string_view what) {
  if (totals_->owner_faults++ == 0)
    totals_->first_owner_fault = fmt::format("{} {}", viewer_, what);
}

void Pilot::start_again() {
  unanswered_.clear();
  age_.reset();
  attacks_unseen_ = 0;
  last_landed_ = 0;
}

void Pilot::listen(const Client& client, Truth& truth) {
  for (const Reply& reply : client.replies()) {
    const auto sent = std::ranges::find(unanswered_, reply.command, &Sent::id);
    if (sent == unanswered_.end()) continue;
    const bool is_current = truth.covers(character_of(sent->command));
    if (reply.outcome.refusal && is_current) {
      note_fault("was refused: " + reply.outcome.refusal->message);
    } else if (is_current && !std::holds_alternative<Move>(sent->command)) {
      truth.record(reply.tick, {std::move(sent->command)}, viewer_);
    }
    last_landed_ = std::max(last_landed_, reply.tick);
    unanswered_.erase(sent);
  }
  for (const Event& event : client.events()) {
    const bool is_attack =
        event.kind == EventKind::kPlayed && event.track == AnalogPlayer::kAttackTrack;
    if (is_attack && owns(event.character, truth) && --attacks_unseen_ < 0) {
      note_fault("was told twice of its own attack");
      attacks_unseen_ = 0;
    }
  }
}

void Pilot::play(Client& client, const Truth& truth) {
  const auto own = std::ranges::find_if(client.characters(), [&](const Character& character) {
    return owns(character.name(), truth);
  });
  const std::optional<double> age =
      own != client.characters().end() ? truth.age_of(own->name(), own->time()) : std::nullopt;
  const std::optional<double> before = std::exchange(age_, age);
  if (!age || !before) return;

  const AnalogPlayer player(AnalogPlayer::place_of(own->name()), *settings_);
  for (Command& command : player.act(std::string(own->name()), *before, *age)) {
    const Result<CommandId> id = client.send(command);
    if (!id) return note_fault("could not send: " + id.error().message);
    if (const auto* move = std::get_if<Move>(&command);
        move != nullptr && glm::distance(to_glm(own->root().position), to_glm(*move->position)) >
                               settings_->tolerance) {
      note_fault("was not shown its move at once");
    }
    if (std::holds_alternative<Play>(command) && std::exchange(attacks_unseen_, 1) > 0)
      note_fault("was never told of its own attack");
    unanswered_.push_back({*id, client.newest_tick() + 1, std::move(command)});
  }
}

Tick Pilot::settled_through(const Client& client) const {
  if (unanswered_.empty()) return client.newest_tick();
  return std::max(unanswered_.front().earliest, last_landed_) - 1;
}

}  // namespace posewire::bots
