#include "tools/simulate/link.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "common/base/error.h"

namespace posewire::sim {
namespace {

Status check_range(std::string_view name, double value, double low, double high) {
  if (value >= low && value <= high) return {};
  return invalid("the link's {} is {}; it must be from {} to {}", name, value, low, high);
}

}  // namespace

Status check(const LinkSettings& settings) {
  for (const Status& status :
       {check_range("delay", to_seconds(settings.delay), 0, 3600),
        check_range("jitter", to_seconds(settings.jitter), 0, 3600),
        check_range("loss", settings.loss, 0, 1), check_range("burst", settings.burst, 1, 1e6),
        check_range("duplicate", settings.duplicate, 0, 1)}) {
    if (!status) return status;
  }
  for (const Outage& outage : settings.outages) {
    if (outage.to < outage.from) return invalid("an outage of the link ends before it starts");
  }
  if (settings.bandwidth == 0) return {};
  return check_range("bandwidth", settings.bandwidth, 1, 1e12);
}

Link::Link(LinkSettings settings, std::uint64_t seed)
    : settings_(std::move(settings)), random_state_(seed) {}

void Link::send(ByteView datagram, Instant now) {
  ++stats_.sent;
  stats_.bytes_sent += datagram.size();
  const auto is_on = [&](const Outage& outage) { return now >= outage.from && now < outage.to; };
  if (std::ranges::any_of(settings_.outages, is_on) ||
      (settings_.mtu != 0 && datagram.size() > settings_.mtu)) {
    ++stats_.lost;
    return;
  }
  // Loss comes after the bottleneck, as on a radio: what is lost has still taken its turn.
  const auto departure = pass_bottleneck(datagram.size(), now);
  if (!departure) {
    ++stats_.overflowed;
  } else if (draw_loss()) {
    ++stats_.lost;
  } else {
    schedule(datagram, *departure);
    if (draw() < settings_.duplicate) schedule(datagram, *departure);
  }
}

std::optional<ByteView> Link::receive(Instant now) {
  if (in_flight_.empty() || in_flight_.front().due > now) return std::nullopt;
  std::ranges::pop_heap(in_flight_, is_later);
  spare_buffers_.push_back(std::move(delivered_));
  delivered_ = std::move(in_flight_.back().bytes);
  in_flight_.pop_back();
  return delivered_;
}

std::optional<Instant> Link::next_delivery() const {
  if (in_flight_.empty()) return std::nullopt;
  return in_flight_.front().due;
}

bool Link::is_later(const InFlight& a, const InFlight& b) {
  return std::tie(a.due, a.order) > std::tie(b.due, b.order);
}

// SplitMix64, scaled to [0, 1). The standard distributions differ from library to library.
double Link::draw() {
  std::uint64_t bits = random_state_ += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

// Gilbert's two states. Independent losses already run to a mean of 1 / (1 - loss), so a shorter
// burst than that leaves them independent.
bool Link::draw_loss() {
  const double loss = settings_.loss;
  const double burstiness = settings_.burst * (1 - loss);
  double chance = loss;
  if (loss > 0 && burstiness > 1) {
    chance = in_burst_ ? 1 - 1 / settings_.burst : loss / burstiness;
  }
  in_burst_ = draw() < chance;
  return in_burst_;
}

std::optional<Instant> Link::pass_bottleneck(std::size_t bytes, Instant now) {
  if (settings_.bandwidth == 0) {
    busy_until_ = now;
    return now;
  }
  const Instant start = std::max(now, busy_until_);
  const double waiting = to_seconds(start - now) * settings_.bandwidth;
  const auto size = static_cast<double>(bytes);
  if (start > now && waiting > static_cast<double>(settings_.queue_bytes) - size) return {};
  busy_until_ = start + from_seconds(size / settings_.bandwidth);
  return busy_until_;
}

void Link::schedule(ByteView datagram, Instant departure) {
  const Duration extra(std::llround(draw() * static_cast<double>(settings_.jitter.count())));
  InFlight& entry = in_flight_.emplace_back();
  entry.due = departure + settings_.delay + extra;
  entry.order = scheduled_++;
  if (!spare_buffers_.empty()) {
    entry.bytes = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
  }
  entry.bytes.assign(datagram.begin(), datagram.end());
  std::ranges::push_heap(in_flight_, is_later);
}

}  // namespace posewire::sim
