#include "server/replication/delivery/pose_scheduler.h"

#include <algorithm>
#include <tuple>

namespace posewire::replication {
namespace {

// A pose's size is known only once it is coded, and coding all that a starved viewer is owed would
// cost far more than its budget buys. So it asks for as many as would fit at the last tick's sizes,
// with a margin for those having shrunk.
constexpr double kTurnMargin = 1.5;
constexpr std::size_t kSpareTurns = 16;

bool has_reached(StreamMark progress, StreamMark mark) {
  return progress.records >= mark.records && progress.assets >= mark.assets;
}

float priority_of(const Subscription& subscription, Tick tick) {
  constexpr int kTierShift = 3;  // Each tier out gathers an eighth as fast, down to the third.
  const int slowness = 1 << kTierShift * std::min<int>(subscription.tier, 2);
  return static_cast<float>(tick - subscription.due + 1) / static_cast<float>(slowness);
}

}  // namespace

void PoseScheduler::plan(Subscriptions& subscriptions, StreamMark sent, Tick tick, std::size_t room,
                         bool may_chain) {
  turns_.clear();
  std::size_t quota = quota_.characters_at(tick);
  for (Subscription& subscription : subscriptions.all()) {
    if (subscription.due > tick || !has_reached(sent, subscription.introduced)) continue;
    DeltaSender& sender = subscription.sender;
    const bool is_resuming = sender.is_resuming();
    turns_.push_back({&subscription, is_resuming ? nullptr : subscription.character,
                      sender.stream(),
                      is_resuming ? Lineage() : sender.choose_baselines(tick, may_chain),
                      priority_of(subscription, tick)});
    if (quota == 0 || is_resuming || sender.key().motion_budget == 0) continue;
    turns_.back().with_in_betweens = true;
    --quota;
  }
  left_some_out_ = false;
  if (short_of_room_) rank(room);
}

void PoseScheduler::rank(std::size_t room) {
  std::ranges::sort(turns_, {}, [](const Turn& turn) {
    return std::tuple(-turn.priority, turn.subscription->slot);
  });
  if (bytes_per_turn_ == 0) return;
  const auto likely = kTurnMargin * static_cast<double>(room) / bytes_per_turn_;
  const std::size_t most = kSpareTurns + static_cast<std::size_t>(likely);
  left_some_out_ = turns_.size() > most;
  if (left_some_out_) turns_.resize(most);
}

void PoseScheduler::request(ReplicatedRoom& room) {
  for (const Turn& turn : turns_) prefetch_line(turn.stream);
  for (Turn& turn : turns_) {
    if (turn.character == nullptr) continue;
    if (turn.stream == nullptr) turn.stream = turn.subscription->sender.stream();
    turn.request = static_cast<std::uint16_t>(
        room.request(*turn.character, *turn.stream, turn.baselines, turn.with_in_betweens));
  }
}

void PoseScheduler::charge_in_betweens() {
  std::size_t characters = 0;
  std::size_t bytes = 0;
  for (const Turn& turn : turns_) {
    if (!turn.with_in_betweens) continue;
    ++characters;
    bytes += turn.stream->in_betweens().size();
  }
  quota_.note_fitted(characters, bytes);
}

// Keeps the turns that there is room for, in slot order, which packs best. Returns about how many
// bytes they take.
std::size_t PoseScheduler::choose(Tick tick, std::size_t room) {
  std::size_t used = 0;
  std::size_t considered = 0;
  std::size_t chosen = 0;
  std::size_t refused_bytes = 0;
  for (Turn& turn : turns_) {
    ++considered;
    DeltaSender& sender = turn.subscription->sender;
    const auto ready =
        static_cast<std::uint8_t>(sender.prepare(turn.request, turn.with_in_betweens, tick));
    if (ready == 0) turn.subscription->schedule_next(tick);
    for (; turn.entries < ready; ++turn.entries) {
      const std::size_t size =
          sender.entry(turn.entries, tick).size() + wire::EntryWriter::kUsualHeaderBytes;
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
  if (short_of_room_)
    std::ranges::sort(turns_, {}, [](const Turn& turn) { return turn.subscription->slot; });

  const bool owes_more = refused_bytes != 0 || left_some_out_;
  if (owes_more) quota_.note_shortage(tick);
  short_of_room_ = owes_more || used > room / 2;
  bytes_per_turn_ =
      owes_more ? static_cast<double>(used + refused_bytes) / static_cast<double>(considered) : 0;
  blocked_bytes_ = chosen == 0 ? refused_bytes : 0;
  return used;
}

std::size_t PoseScheduler::send(StreamMark arrived, Tick tick, PacketFlow& flow) {
  for (const Turn& turn : turns_) {
    prefetch_all(std::span(turn.subscription, 1));
    prefetch_line(turn.stream);
  }
  for (const Turn& turn : turns_) {
    turn.subscription->sender.prefetch();
    if (turn.subscription->pace) prefetch_all(std::span(turn.subscription->pace.get(), 1));
    if (turn.character != nullptr) turn.stream->prefetch_coded(turn.request);
  }
  charge_in_betweens();
  flow.expect_entries(choose(tick, flow.room_for_entries()));
  std::size_t frames = 0;
  for (const Turn& turn : turns_) {
    Subscription& subscription = *turn.subscription;
    DeltaSender& sender = subscription.sender;
    for (std::size_t count = 0; count < turn.entries; ++count) {
      wire::PoseEntry entry = sender.entry(0, tick);
      entry.slot = subscription.slot;
      if (!flow.add_entry(entry)) break;
      flow.note_frame(entry.slot, sender.mark_sent(has_reached(arrived, subscription.introduced)));
    }
    if (sender.is_finished()) {
      subscription.schedule_next(tick);
      ++frames;
    }
  }
  return frames;
}

}  // namespace posewire::replication
