#include "server/replication/replicated_room.h"

#include <algorithm>

namespace posewire::replication {

void ReplicatedRoom::begin_tick(const room::TickState& state,
                                const room::ParallelFor& parallel_for) {
  state_ = &state;
  if (characters_.size() < state.characters.size()) grid_.clear();
  for (const auto& spawned : std::span(state.characters).subspan(characters_.size()))
    characters_.push_back(std::make_unique<ReplicatedCharacter>(spawned.info));
  requested_.assign(characters_.size(), nullptr);
  parallel_for(characters_.size(), [&](std::size_t index, std::size_t /*worker*/) {
    characters_[index]->refresh(state, static_cast<std::uint32_t>(index));
  });

  arrivals_.clear();
  for (std::size_t index = 0; index < characters_.size(); ++index) {
    if (!state.characters[index].relevancy_changed) continue;
    ReplicatedCharacter& character = *characters_[index];
    arrivals_.push_back(&character);
    by_owner_.erase(key_of(character));
    character.set_info(state.characters[index].info);
    if (!character.info().spawn.owner.empty()) by_owner_.emplace(key_of(character), &character);
  }
  if (!state.foci.empty()) grid_.update(characters_);
}

void ReplicatedRoom::find_owned(std::string_view owner,
                                std::vector<const ReplicatedCharacter*>& out) const {
  for (auto entry = by_owner_.lower_bound({owner, 0});
       entry != by_owner_.end() && entry->first.first == owner; ++entry)
    out.push_back(entry->second);
}

void ReplicatedRoom::encode(const room::ParallelFor& parallel_for) {
  scratch_.resize(parallel_for.workers);
  parallel_for(characters_.size(), [&](std::size_t index, std::size_t worker) {
    if (requested_[index] != nullptr)
      characters_[index]->encode(*state_, requested_[index], scratch_[worker]);
  });
}

void ReplicatedRoom::end_tick() {
  if (std::ranges::none_of(state_->characters, &room::CharacterState::despawned)) return;
  std::erase_if(characters_, [this](const auto& character) {
    if (character->state().despawned) by_owner_.erase(key_of(*character));
    return character->state().despawned;
  });
  grid_.clear();
}

}  // namespace posewire::replication
