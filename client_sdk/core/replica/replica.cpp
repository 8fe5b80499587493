#include "client_sdk/core/replica/replica.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/protocol/track_codec.h"

namespace posewire::sdk {
namespace {

constexpr std::size_t kMostCharacters = 4 * limits::kCharacters;
// After a long stall, the rest of the events wait for the next update.
constexpr std::size_t kEventsPerUpdate = 1 << 16;
constexpr Tick kTicksPerUpdate = 1024;

void erase_entry(auto& index, const auto& key, const RemoteCharacter& character) {
  auto entry = index.lower_bound(key);
  while (entry->second != &character) ++entry;
  index.erase(entry);
}

}  // namespace

Status Replica::enter(wire::Enter enter) {
  std::shared_ptr<RemoteRig> rig = assets_->rig(enter.rig);
  const RemoteCharacter* occupant = at_slot(enter.slot);
  if (!rig || (occupant != nullptr && !occupant->left_at()) ||
      !wire::is_plausible(enter.tick, rate_)) {
    return invalid("a character entered with an unknown rig, a slot in use or an impossible tick");
  }
  if (characters_.size() == kMostCharacters) {
    return make_error(ErrorCode::kLimit, "the server is over the limit of {} characters",
                      kMostCharacters);
  }
  if (!released_) released_ = enter.tick - 1;
  const wire::Slot slot = enter.slot;
  RemoteCharacter& character = *characters_.emplace_back(std::make_unique<RemoteCharacter>(
      ++last_id_, std::move(enter), std::move(rig), rate_, by_number_, scratch_));
  if (slot >= slots_.size()) slots_.resize(slot + 1);
  slots_[slot] = &character;
  if (character.entry().owned) owned_.push_back(&character);
  by_name_.emplace(character.entry().character, &character);
  if (character.entry().number != 0) by_number_.emplace(character.entry().number, &character);
  return {};
}

Status Replica::leave(const wire::Leave& leave) {
  RemoteCharacter* character = at_slot(leave.slot);
  if (character == nullptr || character->left_at() || !wire::is_plausible(leave.tick, rate_)) {
    return invalid("a character left that was not there, or at an impossible tick");
  }
  character->leave(leave);
  return {};
}

wire::ClipFinder Replica::clips_for(const RemoteCharacter& character) const {
  return [this, &character](state::AssetId id, anim::InPlace in_place) {
    return assets_->playable(id, character.rig(), in_place);
  };
}

Status Replica::change_track(const wire::TrackChange& change) {
  RemoteCharacter* character = at_slot(change.slot);
  if (character == nullptr) return invalid("a track changed on a character that is not there");
  Result<state::Track> track = wire::decode_track(change.track, clips_for(*character));
  if (!track) return track.error();
  return character->change_track(*std::move(track), change.request);
}

Status Replica::take_changes(const wire::Changes& changes) {
  if (!wire::is_plausible(changes.tick, rate_)) return invalid("changes have an impossible tick");
  Status found;
  for (std::size_t index = 0; index < changes.slots.size(); ++index) {
    RemoteCharacter* character = at_slot(changes.slots[index]);
    if (character == nullptr) return invalid("a track changed on a character that is not there");
    auto decoded = wire::decode_character_changes(bytes_of(changes.characters[index]));
    if (!decoded) return decoded.error();
    Status taken =
        character->take_changes(*std::move(decoded), changes.tick, clips_for(*character));
    if (!taken && taken.error().code != ErrorCode::kNotFound) return taken;
    if (!taken) found = taken;
  }
  return found;
}

Status Replica::take_ruling(wire::Ruling ruling) {
  RemoteCharacter* character = at_slot(ruling.slot);
  if (character == nullptr || !wire::is_plausible(ruling.tick, rate_))
    return invalid("a ruling is on a character that is not there, or at an impossible tick");
  character->take_ruling(std::move(ruling));
  return {};
}

void Replica::refused(CommandId command) {
  for (RemoteCharacter* character : owned_) character->refused(command);
}

void Replica::answered(CommandId last, Tick tick) {
  if (!wire::is_plausible(tick, rate_)) tick = 0;
  for (const auto& character : characters_) character->answered(last, tick);
}

bool Replica::add_poses(Tick tick, wire::EntryReader entries) {
  const codec::PoseCodec* codec = assets_->codec();
  if (codec == nullptr) return true;
  bool well_formed = true;
  while (const std::optional<wire::PoseEntry> entry = entries.next()) {
    RemoteCharacter* character = at_slot(entry->slot);
    if (character == nullptr) continue;  // It overtook its Enter.
    const FrameBuffer::Added added = character->add_frame(*entry, tick - entry->delay, *codec);
    if (added == FrameBuffer::Added::kYes && entry->part == 0) ++poses_received_;
    if (added == FrameBuffer::Added::kMalformed) well_formed = false;
  }
  return well_formed && !entries.malformed();
}

void Replica::release_events(Tick through, state::EventBuffer& events) {
  if (characters_.empty()) released_.reset();
  if (!released_) return;
  through = std::min(through, *released_ + kTicksPerUpdate);
  while (*released_ < through && events.events().size() < kEventsPerUpdate) {
    ++*released_;
    for (const auto& character : characters_) character->release_events(*released_, events);
  }
}

void Replica::drop_finished() {
  std::erase_if(characters_, [this](const std::unique_ptr<RemoteCharacter>& character) {
    if (!character->is_finished()) return false;
    const wire::Enter& entry = character->entry();
    if (slots_[entry.slot] == character.get()) slots_[entry.slot] = nullptr;
    if (entry.owned) std::erase(owned_, character.get());
    erase_entry(by_name_, entry.character, *character);
    if (entry.number != 0) erase_entry(by_number_, entry.number, *character);
    return true;
  });
}

void Replica::advance(RoomTime display, std::optional<Tick> complete_through,
                      state::EventBuffer& events) {
  const bool clips_arrived =
      std::exchange(asset_revision_, assets_->revision()) != assets_->revision();
  shown_.clear();
  starved_ = 0;
  const Tick due = complete_through ? std::min(*complete_through, rate_.at_or_before(display)) : -1;
  const RoomTime known_until = rate_.time_of(is_held_ ? 0 : std::max<Tick>(due, 0));
  for (const auto& character : characters_) {
    // A game that knows characters by name must hear of the old one's going before the new one.
    const bool replaced = character->is_shown() && character->is_gone_at(display) &&
                          by_name_.count(character->entry().character) > 1;
    if (!replaced) continue;
    const Tick left = *character->left_at();
    release_events(std::min(due, left - 1), events);
    if (released_ == left - 1) character->release_events(left, events);
    character->advance(display, known_until, events);
  }
  // Comings are reported before a character's track events, and goings after them.
  const auto advance_those = [&](bool leaving) {
    for (const auto& character : characters_) {
      if (character->is_gone_at(display) != leaving) continue;
      if (clips_arrived) character->clips_arrived();
      character->advance(display, known_until, events);
      if (!character->is_shown()) continue;
      shown_.emplace_back(*character);
      starved_ += character->is_starved() ? 1 : 0;
    }
  };
  advance_those(false);
  release_events(due, events);
  advance_those(true);
  drop_finished();
}

RemoteCharacter* Replica::find_shown(std::string_view name) const {
  for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
    if (entry->second->is_shown()) return entry->second;
  }
  return nullptr;
}

RemoteCharacter* Replica::find_latest(std::string_view name) const {
  for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
    if (!entry->second->left_at()) return entry->second;
  }
  return nullptr;
}

}  // namespace posewire::sdk
