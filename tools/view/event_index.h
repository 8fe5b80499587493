#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "server/content/json/dump.h"
#include "server/content/recording/replay.h"

namespace posewire::view {

// All of a recording's events, to search. They are read on a thread of its own, so that an hour of
// a crowd opens at once; until that ends, a search covers what has been read.
class EventIndex {
 public:
  static constexpr std::size_t kMostEvents = 8'000'000;
  static constexpr std::size_t kMostLabels = 200'000;
  static constexpr std::size_t kListed = 200;
  static constexpr std::size_t kMostMarks = 500;

  explicit EventIndex(recording::Replay replay);

  // It changes whenever a search might give another answer.
  std::uint64_t version() const;

  // Of the events that have every one of the words, in any letter case: their `count`, those
  // `listed` around a time, and as `marks` the first in each stretch of the timeline.
  json::Json search(std::string_view words, double time) const;

 private:
  // All of an event but its time. A looping crowd repeats a few of these over and over.
  using Label = std::tuple<EventKind, std::string, std::string, std::string, std::string>;
  struct Entry {
    Tick tick = 0;
    std::uint32_t label = 0;
  };

  void read(recording::Replay& replay, const std::stop_token& stop);
  bool add(std::vector<recording::RecordedEvent> events);  // False once it is full.
  json::Json entry_json(const Entry& entry) const;

  TickRate rate_;
  Tick first_tick_;
  Tick last_tick_;
  mutable std::mutex mutex_;
  std::map<Label, std::uint32_t> numbers_;
  std::vector<const Label*> labels_;
  std::vector<std::string> texts_;  // Of each label, in lower case.
  std::vector<Entry> entries_;
  enum class Stage : std::uint8_t { kReading, kWhole, kFull } stage_ = Stage::kReading;
  std::jthread reader_;  // Last, so that it ends before the rest goes.
};

}  // namespace posewire::view
