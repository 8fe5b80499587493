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

// What a character needs lies several pointers deep. It is asked for a level at a time, while the
// characters before it are worked on.
void ReplicatedRoom::prefetch_ahead(std::span<const std::uint32_t> due) const {
  if (due.size() < 5) return;
  const auto timeline_of = [&](std::size_t ahead) -> const state::Timeline* {
    if (requested_[due[ahead]]->key().content != Content::kEverything) return nullptr;
    return &*state_->characters[due[ahead]].timeline;
  };
  prefetch_all(std::span(requested_[due[4]], 1));
  prefetch_all(std::span(characters_[due[4]].get(), 1));
  prefetch_line(&state_->characters[due[4]]);

  requested_[due[3]]->prefetch_members();
  prefetch_line(timeline_of(3));

  requested_[due[2]]->prefetch_headers();
  if (const state::Timeline* timeline = timeline_of(2)) prefetch_all(timeline->plays());

  if (const state::Timeline* timeline = timeline_of(1)) {
    for (const state::PlayHistory& play : timeline->plays()) prefetch_all(std::span(play).last(1));
  }
}

void ReplicatedRoom::encode(const room::ParallelFor& parallel_for) {
  while (makers_.size() < parallel_for.workers) makers_.emplace_back(parallel_for.workers > 1);
  for (FrameMaker& maker : makers_) maker.begin_tick(*state_);
  due_.clear();
  for (std::uint32_t index = 0; index < requested_.size(); ++index) {
    if (requested_[index] != nullptr) due_.push_back(index);
  }
  parallel_for.over_ranges(
      due_.size(), [&](std::size_t begin, std::size_t end, std::size_t worker) {
        for (std::size_t place = begin; place < end; ++place) {
          prefetch_ahead(std::span(due_).first(end).subspan(place));
          characters_[due_[place]]->encode(*state_, requested_[due_[place]], makers_[worker]);
        }
        makers_[worker].flush();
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
