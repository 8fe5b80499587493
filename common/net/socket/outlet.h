#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "common/net/socket/burst.h"

namespace posewire::net {

// Sends many peers' datagrams together. A peer has a Burst only while something waits in it, so a
// few serve a whole room, and stay in the cache. Threads may share it if the sink allows that.
class Outlet {
 public:
  using Held = std::unique_ptr<Burst>;  // Each peer has one, which is usually null.

  // `sink` must outlive it.
  explicit Outlet(DatagramSink& sink) : sink_(&sink) {}

  // Where a peer's datagrams wait.
  DatagramSink& hold(Held& held) {
    if (held) return *held;
    const std::scoped_lock lock(mutex_);
    if (spares_.empty()) return *(held = std::make_unique<Burst>());
    held = std::move(spares_.back());
    spares_.pop_back();
    return *held;
  }

  // Sends what waits for some peers. `held_of` gives a pointer to each one's Held, or null.
  template <typename Peers, typename HeldOf>
  void flush(Peers&& peers, HeldOf held_of) {
    std::array<Held, kBatch> batch;
    std::size_t count = 0;
    for (auto&& peer : peers) {
      Held* held = held_of(peer);
      if (held != nullptr && *held) batch[count++] = std::move(*held);
      if (count == kBatch) send(std::span(batch).first(std::exchange(count, 0)));
    }
    if (count > 0) send(std::span(batch).first(count));
  }

 private:
  static constexpr std::size_t kBatch = 16;

  void send(std::span<Held> batch) {
    std::array<const Burst*, kBatch> bursts{};
    for (std::size_t index = 0; index < batch.size(); ++index) bursts[index] = batch[index].get();
    sink_->send_bursts(std::span(bursts).first(batch.size()));
    const std::scoped_lock lock(mutex_);
    for (Held& held : batch) spares_.emplace_back(std::move(held))->clear();
  }

  DatagramSink* sink_;
  std::mutex mutex_;
  std::vector<Held> spares_;
};

}  // namespace posewire::net
