#include "tools/view/event_index.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <sstream>
#include <utility>

#include "tools/view/details.h"

namespace posewire::view {
namespace {

std::string in_lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

}  // namespace

EventIndex::EventIndex(recording::Replay replay)
    : rate_(replay.rate()),
      first_tick_(replay.first_tick()),
      last_tick_(replay.last_tick()),
      reader_([this, own = std::move(replay)](const std::stop_token& stop) mutable {
        read(own, stop);
      }) {}

void EventIndex::read(recording::Replay& replay, const std::stop_token& stop) {
  const Tick stride = Tick{10} * rate_.per_second();
  constexpr std::size_t kMostInAStride = kMostEvents / 8;
  bool has_room = true;
  bool has_gaps = false;
  for (Tick tick = first_tick_; tick <= last_tick_ && has_room && !stop.stop_requested();
       tick += stride) {
    // A damaged block is reported when the playhead gets there.
    auto events = replay.events(tick, tick + stride - 1, kMostInAStride);
    has_gaps = has_gaps || !events || events->size() >= kMostInAStride;
    if (events) has_room = add(*std::move(events));
  }
  const std::scoped_lock lock(mutex_);
  stage_ = has_room && !has_gaps ? Stage::kWhole : Stage::kFull;
}

bool EventIndex::add(std::vector<recording::RecordedEvent> events) {
  const std::scoped_lock lock(mutex_);
  for (recording::RecordedEvent& event : events) {
    if (entries_.size() == kMostEvents || labels_.size() == kMostLabels) return false;
    const auto [known, is_new] =
        numbers_.try_emplace({event.kind, std::move(event.character), std::move(event.track),
                              std::move(event.name), std::move(event.value)},
                             labels_.size());
    if (is_new) {
      const auto& [kind, character, track, name, value] = *labels_.emplace_back(&known->first);
      texts_.push_back(in_lower_case(
          fmt::format("{} {} {} {} {}", name_of(kind), character, track, name, value)));
    }
    entries_.push_back({event.tick, known->second});
  }
  return true;
}

std::uint64_t EventIndex::version() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size() + (stage_ == Stage::kReading ? 0 : 1);
}

json::Json EventIndex::entry_json(const Entry& entry) const {
  const auto& [kind, character, track, name, value] = *labels_[entry.label];
  json::Json object =
      event_json({kind, to_seconds(rate_.time_of(entry.tick)), character, track, name, value});
  object["character"] = character;
  return object;
}

json::Json EventIndex::search(std::string_view words, double time) const {
  std::istringstream typed(in_lower_case(std::string(words)));
  const std::vector<std::string> wanted(std::istream_iterator<std::string>(typed), {});
  const std::scoped_lock lock(mutex_);
  std::vector<bool> matches;
  matches.reserve(texts_.size());
  for (const std::string& text : texts_) {
    matches.push_back(std::ranges::all_of(
        wanted, [&](const std::string& word) { return text.find(word) != std::string::npos; }));
  }

  std::vector<const Entry*> found;
  json::Json marks = json::Json::array();
  const Tick stretch = (last_tick_ - first_tick_) / Tick{kMostMarks} + 1;
  for (const Entry& entry : entries_) {
    if (!matches[entry.label]) continue;
    if (found.empty() || found.back()->tick / stretch != entry.tick / stretch)
      marks.push_back(entry_json(entry));
    found.push_back(&entry);
  }

  const Tick tick = rate_.at_or_after(RoomTime(from_seconds(time)));
  const auto passed = static_cast<std::size_t>(
      std::ranges::lower_bound(found, tick, {}, &Entry::tick) - found.begin());
  const std::size_t end = std::min(std::max(passed + kListed / 2, kListed), found.size());
  const std::size_t begin = end - std::min(end, kListed);
  json::Json listed = json::Json::array();
  for (std::size_t index = begin; index < end; ++index) listed.push_back(entry_json(*found[index]));
  return {{"count", found.size()},
          {"isWhole", stage_ == Stage::kWhole},
          {"first", begin},
          {"listed", std::move(listed)},
          {"marks", std::move(marks)}};
}

}  // namespace posewire::view
