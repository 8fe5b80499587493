#include "tools/view/clip_lists.h"

#include <utility>

namespace posewire::view {

std::uint64_t ClipLists::refresh(RoomLink& link, const std::string& rig, Instant now) {
  constexpr Duration kFreshFor = std::chrono::seconds(3);
  List& list = lists_[rig];
  if (list.is_awaited || now < list.next_ask) return list.version;
  list.is_awaited = true;
  list.next_ask = now + kFreshFor;
  link.ask(wire::Query::Kind::kClips, rig, [&list](const Answer& answer, ByteView /*bytes*/) {
    list.is_awaited = false;
    list.is_from_server = !answer.refusal;
    if (answer.refusal) return;
    std::map<std::string, double> durations;
    for (const ClipListing& clip : answer.clips) durations.emplace(clip.name, clip.duration);
    if (std::exchange(list.durations, durations) != durations) ++list.version;
  });
  return list.version;
}

void ClipLists::note_played(const std::string& rig, const TrackState& track) {
  List& list = lists_[rig];
  if (!list.is_from_server && list.durations.emplace(track.clip, track.duration).second)
    ++list.version;
}

bool ClipLists::is_endless(const std::string& rig, const std::string& clip) const {
  const auto list = lists_.find(rig);
  if (list == lists_.end()) return false;
  const auto found = list->second.durations.find(clip);
  return found != list->second.durations.end() && found->second == 0;
}

json::Json ClipLists::json(const std::string& rig) const {
  json::Json names = json::Json::array();
  if (const auto list = lists_.find(rig); list != lists_.end()) {
    for (const auto& [name, duration] : list->second.durations) names.push_back(name);
  }
  return names;
}

}  // namespace posewire::view
