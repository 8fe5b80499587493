#pragma once

#include <posewire/events.h>

#include <array>
#include <deque>
#include <span>
#include <string>
#include <vector>

namespace posewire::state {

// Events with their own copies of their text. Once it has grown, reusing it does not allocate.
class EventBuffer {
 public:
  void clear() { events_.clear(); }

  void add(const Event& event) {
    if (events_.size() == texts_.size()) texts_.emplace_back();
    auto& [character, track, name, value] = texts_[events_.size()];
    events_.push_back({event.kind, event.time, character.assign(event.character),
                       track.assign(event.track), name.assign(event.name),
                       value.assign(event.value), event.weight, event.stopping, event.travel,
                       event.turn});
  }

  // Their text is followed by a zero byte.
  std::span<const Event> events() const { return events_; }

 private:
  std::vector<Event> events_;
  std::deque<std::array<std::string, 4>> texts_;
};

}  // namespace posewire::state
