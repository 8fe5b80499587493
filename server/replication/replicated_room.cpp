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

  link_families();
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

void ReplicatedRoom::link_families() {
  attached_.clear();
  if (characters_.empty()) return;
  const std::span<const room::Sample> samples = state_->history.at(state_->tick);
  const auto index_of = [&](room::CharacterId id) {
    return static_cast<std::size_t>(state_->find(id) - state_->characters.data());
  };
  for (std::size_t index = 0; index < samples.size(); ++index) {
    const std::optional<wire::Mount> mount = samples[index].mount();
    if (!mount) continue;
    characters_[index]->set_parent(characters_[index_of(mount->parent)].get());
    attached_.emplace_back(0, index);
  }
  for (auto& [depth, index] : attached_) {
    for (const auto* above = characters_[index]->parent(); above != nullptr;
         above = above->parent())
      ++depth;
  }
  std::ranges::sort(attached_);
  for (const auto& [depth, index] : attached_) {
    ReplicatedCharacter& top = *characters_[characters_[index]->top().index()];
    top.add_to_family(*characters_[index]);
  }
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
