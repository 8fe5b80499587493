#include "common/net/channel/acks.h"

#include <bit>

namespace posewire::net {

std::uint64_t AckReport::reach() const {
  for (std::size_t size = bits.size(); size > 0; --size) {
    const auto width = static_cast<std::size_t>(std::bit_width(bits[size - 1]));
    if (width > 0) return run + 1 + 8 * (size - 1) + width;
  }
  return run;
}

bool AckReport::contains(std::uint64_t sequence) const {
  const std::uint64_t back = newest - sequence;
  if (back <= run + 1) return back <= run;
  const std::uint64_t bit = back - run - 2;
  return bit / 8 < bits.size() && (bits[bit / 8] >> bit % 8 & 1) != 0;
}

void ReceivedPackets::add(std::uint64_t sequence, Instant now) {
  const std::uint64_t expected = newest() ? *newest() + 1 : 0;
  if (sequence >= expected) {
    const std::uint64_t skipped = std::min(sequence - expected, SequenceWindow::kSize);
    for (std::uint64_t i = 0; i < skipped; ++i) loss_.count(true);
    loss_.count(false);
    newest_arrived_ = now;
  } else {
    loss_.retract();
    heard_until_ = std::min(heard_until_, sequence);
  }
  window_.add(sequence);
}

std::optional<AckReport> ReceivedPackets::report(Instant now) {
  if (!newest() || *newest() < heard_until_) return std::nullopt;
  AckReport report{.newest = *newest(), .delay = now - newest_arrived_};
  const std::uint64_t reach = std::min(report.newest - heard_until_, SequenceWindow::kSize - 1);
  while (report.run < reach && window_.contains(report.newest - report.run - 1)) ++report.run;

  bits_ = {};
  for (std::uint64_t back = report.run + 2, bit = 0; back <= reach; ++back, ++bit) {
    if (!window_.contains(report.newest - back)) continue;
    bits_[bit / 8] |= static_cast<std::uint8_t>(1U << bit % 8);
    report.bits = ByteView(bits_).first(bit / 8 + 1);
  }
  return report;
}

}  // namespace posewire::net
