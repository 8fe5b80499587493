#include "server/room/owner_ledger.h"

#include "common/protocol/character_changes.h"

namespace posewire::room {
namespace {

// A weight or a speed that keeps changing goes in frames, at about this cost.
constexpr std::size_t kBytesOfAdjustment = 4;
// A viewer without controls is spared adjustments once it is behind, but for a whole track now and
// then. That is only dear with names longer than this.
constexpr std::size_t kUsualNames = 64;

Instant as_instant(RoomTime time) {
  return Instant(time.time_since_epoch());
}

bool is_adjustment(const state::Track* before, const state::Track& change) {
  return before != nullptr && !change.sought && change.stopped_at == kNever &&
         change.playhead.looped == before->playhead.looped;
}

// The tracks that may have to change when another's playhead does.
std::size_t count_dependants(const state::Timeline& timeline, RoomTime now) {
  std::size_t count = 0;
  timeline.for_each_at(now, [&](const state::Track& track) {
    count += track.leader != 0 || track.machine != 0 ? 1 : 0;
  });
  return count;
}

}  // namespace

bool OwnerLedger::has_allowance(RoomTime now, double reserve) {
  return allowance_.take(as_instant(now), 0, reserve);
}

void OwnerLedger::note(const state::Timeline& timeline, const state::Changes& changes, RoomTime now,
                       bool told_whole) {
  const auto is_forgotten = [&](state::PlayId play) { return timeline.find(play) == nullptr; };
  wire::CharacterChanges told;
  std::size_t bytes = 0;
  bool moves_playhead = false;
  for (const state::Track& change : changes) {
    const state::PlayHistory* play = timeline.find(change.id);
    const state::Track* before = play != nullptr ? &play->back() : nullptr;
    if (before == nullptr && change.machine == 0) {
      std::erase_if(started_, is_forgotten);
      started_.push_back(change.id);
    }
    const bool weighs = before == nullptr || change.weight.to > before->weight.to;
    if (weighs && change.additive_base && change.machine == 0 && !has_weighted(change.id)) {
      std::erase_if(weighted_, is_forgotten);
      weighted_.push_back(change.id);
    }
    moves_playhead = moves_playhead || (before != nullptr && change.playhead != before->playhead);
    if (is_adjustment(before, change)) {
      bytes += kBytesOfAdjustment;
      if (told_whole)
        bytes += std::max(change.name.size() + change.group.size(), kUsualNames) - kUsualNames;
    } else {
      told.add(told_whole ? nullptr : before, change, now);
    }
  }
  if (!told.empty()) bytes += wire::encode(told).size();
  if (moves_playhead) bytes *= 1 + count_dependants(timeline, now);
  allowance_.spend(as_instant(now), static_cast<double>(bytes));
}

void OwnerLedger::note_transitions(const state::Timeline& timeline, state::PlayId first,
                                   RoomTime now) {
  wire::CharacterChanges told;
  for (const state::PlayHistory& play : timeline.plays()) {
    if (play.back().id >= first) told.add(nullptr, play.back(), now);
  }
  allowance_.spend(as_instant(now), static_cast<double>(wire::encode(told).size()));
}

}  // namespace posewire::room
