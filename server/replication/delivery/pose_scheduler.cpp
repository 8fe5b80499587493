#include "server/replication/delivery/pose_scheduler.h"

#include <algorithm>
#include <tuple>

namespace posewire::replication {
namespace {

bool has_reached(StreamMark progress, StreamMark mark) {
  return progress.records >= mark.records && progress.assets >= mark.assets;
}

float priority_of(const View& view, Tick tick) {
  constexpr int kTierShift = 3;  // Each tier out gathers an eighth as fast, down to the third.
  const int slowness = 1 << kTierShift * std::min<int>(view.tier, 2);
  return static_cast<float>(tick - view.due + 1) / static_cast<float>(slowness);
}

}  // namespace

void PoseScheduler::gather(Sight& sight, StreamMark sent, Tick tick) {
  turns_.clear();
  for (View& view : sight.views()) {
    if (view.due <= tick && has_reached(sent, view.introduced)) {
      turns_.push_back({&view, priority_of(view, tick)});
    }
  }
}

// Keeps the turns that there is room for, in slot order, which packs best.
void PoseScheduler::choose(Tick tick, std::size_t room) {
  const bool by_priority = short_of_room_;
  if (by_priority) {
    std::ranges::sort(turns_, {},
                      [](const Turn& turn) { return std::tuple(-turn.priority, turn.view->slot); });
  }
  std::size_t used = 0;
  std::size_t chosen = 0;
  std::size_t refused_bytes = 0;
  for (Turn& turn : turns_) {
    View& view = *turn.view;
    const std::size_t ready = view.sender.prepare(view.feed->character(), tick);
    if (ready == 0) view.schedule_next(tick);
    for (; turn.entries < ready; ++turn.entries) {
      const std::size_t size =
          view.sender.entry(turn.entries, tick).bytes.size() + wire::EntryWriter::kUsualHeaderBytes;
      if (used + size > room) {
        refused_bytes = size;
        break;
      }
      used += size;
    }
    if (turn.entries > 0) turns_[chosen++] = turn;
    // Letting smaller ones past would starve a large one.
    if (refused_bytes != 0) break;
  }
  turns_.resize(chosen);
  if (by_priority) std::ranges::sort(turns_, {}, [](const Turn& turn) { return turn.view->slot; });
  short_of_room_ = refused_bytes != 0 || used > room / 2;
  blocked_bytes_ = chosen == 0 ? refused_bytes : 0;
}

std::size_t PoseScheduler::send(Sight& sight, const Outbox& outbox, Tick tick, PacketFlow& flow) {
  // A pose may set out right behind its character's introduction. But it may also overtake that and
  // be dropped, so it can serve as a baseline only if the introduction was known to have arrived.
  gather(sight, outbox.sent(), tick);
  choose(tick, flow.room_for_entries());
  const StreamMark arrived = outbox.acknowledged();
  std::size_t frames = 0;
  for (const Turn& turn : turns_) {
    View& view = *turn.view;
    for (std::size_t count = 0; count < turn.entries; ++count) {
      wire::PoseEntry entry = view.sender.entry(0, tick);
      entry.slot = view.slot;
      if (!flow.add_entry(entry)) break;
      flow.note_frame(view.slot, view.sender.mark_sent(has_reached(arrived, view.introduced)));
    }
    if (view.sender.is_finished()) {
      view.schedule_next(tick);
      ++frames;
    }
  }
  return frames;
}

}  // namespace posewire::replication
