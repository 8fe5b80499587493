#include "server/replication/replicator.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace posewire::replication {

// Neighbours see the same characters, so serving them in a row keeps those in the cache.
void Replicator::line_up(std::span<Viewer* const> viewers) {
  recipients_.clear();
  // A viewer's first tick costs some ten times a later one. A crowd that arrives together is let in
  // over several, so that those who are there already miss none.
  constexpr std::size_t kMostNewcomers = 128;
  std::size_t newcomers = 0;
  for (Viewer* viewer : viewers) {
    if (!viewer->agreement() || (viewer->is_newcomer() && ++newcomers > kMostNewcomers)) continue;
    recipients_.push_back(
        {room_.grid().cell_of(viewer->interest().place()), viewer->sender().origin.viewer, viewer});
  }
  std::ranges::sort(recipients_, {},
                    [](const Recipient& one) { return std::tie(one.cell, one.id); });
}

// A batch's packets are still in the cache when they leave, and the network gets them at the pace
// of the packing, and not all at once.
void Replicator::pack(std::span<Recipient> recipients, Tick tick, const Flush& flush) {
  std::array<net::ConnectionId, 8> batch{};
  while (!recipients.empty()) {
    const std::size_t count = std::min(batch.size(), recipients.size());
    for (std::size_t index = 0; index < count; ++index) {
      recipients[index].sent = recipients[index].viewer->pack(tick);
      batch[index] = recipients[index].viewer->connection();
    }
    flush(std::span(batch).first(count));
    recipients = recipients.subspan(count);
  }
}

ViewerTraffic Replicator::send_tick(const room::TickState& state, std::span<Viewer* const> viewers,
                                    Instant now, const room::ParallelFor& parallel_for,
                                    const Flush& flush) {
  room_.begin_tick(state, parallel_for);
  line_up(viewers);
  scratch_.resize(parallel_for.workers);

  parallel_for(recipients_.size(), [&](std::size_t index, std::size_t worker) {
    recipients_[index].viewer->plan(room_, now, scratch_[worker]);
  });
  for (const Recipient& recipient : recipients_) recipient.viewer->request(room_);
  room_.encode(parallel_for);
  parallel_for.over_ranges(
      recipients_.size(), [&](std::size_t begin, std::size_t end, std::size_t /*worker*/) {
        pack(std::span(recipients_).subspan(begin, end - begin), state.tick, flush);
      });

  room_.end_tick();
  ViewerTraffic total;
  for (const Recipient& recipient : recipients_) total += recipient.sent;
  return total;
}

}  // namespace posewire::replication
