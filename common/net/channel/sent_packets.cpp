#include "common/net/channel/sent_packets.h"

#include <algorithm>

namespace posewire::net {
namespace {

using namespace std::chrono_literals;
using Fate = SentPacket::Fate;

// What a peer that never acknowledges can make us keep.
constexpr std::size_t kMaxPackets = 4096;
constexpr Duration kLongestKept = 5s;

// How long past its round trip a lost packet may still turn out to have arrived.
constexpr Duration kLateAckGrace = 1s;

// The timeout is the usual wait plus a multiple of its mean deviation, as in TCP. Timing out too
// soon costs only a needless resend, so the first guess is a long round trip and no more.
constexpr int kTimeoutDeviations = 4;
constexpr Duration kTimeoutMargin = 35ms;  // A peer at 30 frames a second may miss one.
constexpr Duration kFirstTimeout = 300ms;
constexpr Duration kLongestTimeout = 3s;

// How far a packet may be overtaken without being lost. The least covers `ack_delay`, which is in
// whole milliseconds. More would mean fewer needless resends, but slower repair.
constexpr Duration kLeastReordering = 2ms;
constexpr int kReorderingJitters = 3;

// Each sample moves a running mean by one over these. Jitter is the noisier, and sets thresholds
// that should not swing with it, so it is averaged over about a second of ticks.
constexpr int kMeanSamples = 8;
constexpr std::uint64_t kJitterSamples = 32;

// The least round trip is of this period and the last, so that it follows a route that has become
// longer. Any queue of the sender's own making is drained well within one.
constexpr Duration kLeastRttPeriod = 3s;

}  // namespace

void SentPackets::add(const SentPacket& packet, Listener& listener) {
  if (packets_.size() == kMaxPackets) forget_oldest(listener);
  packets_.push_back(packet);
  if (!packet.wants_ack) return;
  wants_ack_until_ = next_sequence();
  if (!waiting_since_) waiting_since_ = packet.time;
}

void SentPackets::apply(const AckReport& report, Instant now, Listener& listener) {
  if (report.newest != newest_acked_) {
    newest_acked_ = report.newest;
    path_.overdue = {};
    waiting_since_ = wants_ack_until_ > report.newest + 1 ? std::optional(now) : std::nullopt;
    if (report.newest >= first_) measure_rtt(now - at(report.newest).time - report.delay, now);
  }
  bool measured = false;
  for (auto sequence = std::max(first_, report.newest - report.reach()); sequence <= report.newest;
       ++sequence) {
    const SentPacket& packet = at(sequence);
    if (packet.fate == Fate::kAcked || !report.contains(sequence)) continue;
    if (packet.wants_ack && !measured) {
      measure_wait(now - packet.time);
      measured = true;
    }
    acknowledge(sequence, listener);
  }
  judge_overtaken(report, listener);
}

void SentPackets::update(Instant now, Listener& listener) {
  const Duration patience = timeout();
  for (next_to_time_out_ = std::max(next_to_time_out_, first_);
       next_to_time_out_ < next_sequence() && now - at(next_to_time_out_).time > patience;
       ++next_to_time_out_) {
    if (at(next_to_time_out_).wants_ack) give_up(next_to_time_out_, listener);
  }
  if (waiting_since_) path_.overdue = std::max(Duration{}, now - *waiting_since_ - patience);

  while (!packets_.empty()) {
    const SentPacket& oldest = packets_.front();
    const Duration age = now - oldest.time;
    const bool surely_lost =
        oldest.fate == Fate::kLost && newest_acked_ > first_ && age > path_.rtt + kLateAckGrace;
    if (oldest.fate != Fate::kAcked && !surely_lost && age <= kLongestKept) break;
    forget_oldest(listener);
  }
}

void SentPackets::unreport_from(std::uint64_t peer_sequence) {
  for (std::size_t i = packets_.size(); i > 0; --i) {
    std::uint64_t& until = packets_[i - 1].reported_until;
    if (until <= peer_sequence) break;
    until = peer_sequence;
  }
}

void SentPackets::acknowledge(std::uint64_t sequence, Listener& listener) {
  SentPacket& packet = at(sequence);
  if (packet.fate == Fate::kLost) {
    loss_.retract();
  } else {
    loss_.count(false);
  }
  packet.fate = Fate::kAcked;
  path_.loss = loss_.value();
  ++path_.packets_acked;
  path_.bytes_acked += packet.bytes;
  listener.on_acked(sequence, packet);
}

void SentPackets::give_up(std::uint64_t sequence, Listener& listener) {
  SentPacket& packet = at(sequence);
  if (packet.fate != Fate::kUnknown) return;
  packet.fate = Fate::kLost;
  loss_.count(true);
  path_.loss = loss_.value();
  ++path_.packets_lost;
  listener.on_lost(sequence, packet);
}

// A packet is lost if, when the report was made, it lagged the newest by more than jitter explains.
void SentPackets::judge_overtaken(const AckReport& report, Listener& listener) {
  if (report.newest < first_) return;
  const bool jitter_known = path_.rtt_samples >= recent_rtts_.size();
  const Duration reordering =
      kLeastReordering + (jitter_known ? kReorderingJitters * path_.jitter : path_.rtt / 2);
  const Instant sent_before = at(report.newest).time + report.delay - reordering;
  for (next_to_overtake_ = std::max(next_to_overtake_, first_);
       next_to_overtake_ < report.newest && at(next_to_overtake_).time < sent_before;
       ++next_to_overtake_) {
    give_up(next_to_overtake_, listener);
  }
}

// A packet that wanted no acknowledgement may never get one, which says nothing about the path.
void SentPackets::forget_oldest(Listener& listener) {
  if (packets_.front().fate == Fate::kUnknown) listener.on_lost(first_, packets_.front());
  packets_.pop_front();
  ++first_;
}

void SentPackets::measure_rtt(Duration sample, Instant now) {
  sample = std::max(sample, Duration{});
  const std::uint64_t earlier = path_.rtt_samples++;
  if (earlier == 0) {
    recent_rtts_.fill(sample);
    path_.rtt = sample;
  } else {
    const Duration previous = recent_rtts_[(earlier - 1) % recent_rtts_.size()];
    const auto weight = static_cast<Duration::rep>(std::min(earlier, kJitterSamples));
    path_.jitter += (std::chrono::abs(sample - previous) - path_.jitter) / weight;
    path_.rtt += (sample - path_.rtt) / kMeanSamples;
  }
  if (now >= period_ends_) {
    least_rtts_ = {sample, least_rtts_[0]};
    period_ends_ = now + kLeastRttPeriod;
  }
  least_rtts_[0] = std::min(least_rtts_[0], sample);
  path_.min_rtt = std::ranges::min(least_rtts_);
  recent_rtts_[earlier % recent_rtts_.size()] = sample;
  path_.recent_rtt = std::ranges::min(recent_rtts_);
}

void SentPackets::measure_wait(Duration sample) {
  if (!usual_wait_) {
    usual_wait_ = sample;
    wait_deviation_ = sample / 4;
    return;
  }
  sample = std::min(sample, 2 * timeout());  // An outage says little about the next wait.
  wait_deviation_ += (std::chrono::abs(sample - *usual_wait_) - wait_deviation_) / kMeanSamples;
  *usual_wait_ += (sample - *usual_wait_) / kMeanSamples;
}

Duration SentPackets::timeout() const {
  if (!usual_wait_) return std::max(kFirstTimeout, std::min(2 * path_.rtt, kLongestTimeout));
  return std::min(*usual_wait_ + std::max(kTimeoutDeviations * wait_deviation_, kTimeoutMargin),
                  kLongestTimeout);
}

}  // namespace posewire::net
