// What a host tells those who ask: the feed, snapshots and lists of clips.
#include <algorithm>

#include "common/base/error.h"
#include "server/host/inspection.h"
#include "server/host/room_host.h"

namespace posewire::host {
namespace {

// With the longest names, so many events still fit one record.
constexpr std::size_t kEventsPerRecord = 256;
// Answers wait while this much is unacknowledged, so that they never fill a viewer's queue.
constexpr std::size_t kBacklogForAnswers = std::size_t{256} << 10;
// A list takes a look at every clip, so nobody but a controller gets them faster than this.
constexpr Duration kAnswerSpacing = std::chrono::milliseconds(250);

std::vector<wire::ServerRecord> feed_records(std::span<const Event> events) {
  std::vector<wire::ServerRecord> records;
  for (std::size_t start = 0; start < events.size(); start += kEventsPerRecord) {
    const std::size_t count = std::min(kEventsPerRecord, events.size() - start);
    records.emplace_back(wire::FeedRecord{wire::encode_feed(events.subspan(start, count))});
  }
  return records;
}

Bytes answer_inspection(const room::Room& room, const wire::Query& query) {
  Result<Bytes> bytes = inspect(room, query);
  return bytes ? *std::move(bytes) : wire::encode_answer({query.id, bytes.error()});
}

}  // namespace

Result<std::vector<ClipListing>> RoomHost::clips_for(std::string_view rig) const {
  const auto version = room_.catalog().rig(rig);
  if (!version) return version.error();
  std::vector<ClipListing> clips;
  for (const auto& [key, loaded] : room_.catalog().packs()) {
    for (const auto& clip : loaded.clips) {
      if (loaded.version.empty() && room::fits(*clip, **version))
        clips.push_back({clip->info.name, clip->info.duration, clip->info.looped});
    }
  }
  return clips;
}

void RoomHost::send_feed() {
  const bool is_followed =
      std::ranges::any_of(guests_, [](const auto& entry) { return entry.second.follows_feed; });
  feed_.take_tick(room_.state(), wants_feed_ || is_followed);
  if (!is_followed) return;
  for (const wire::ServerRecord& record : feed_records(feed_.events())) {
    for (const auto& [connection, guest] : guests_) {
      if (guest.follows_feed) guest.viewer->tell(record);
    }
  }
}

// It starts with who is there, so that a follower needs nothing else to keep a list.
void RoomHost::set_feed(Guest& guest, bool follows) {
  if (std::exchange(guest.follows_feed, follows) || !follows) return;
  std::vector<Event> present;
  for_each_viewer([&](const replication::Viewer& viewer) {
    present.push_back(viewer_event(EventKind::kViewerJoined, viewer.sender(), room_.time()));
  });
  for (const wire::ServerRecord& record : feed_records(present)) guest.viewer->tell(record);
}

Answer RoomHost::answer(const Guest& guest, const wire::Query& query) {
  Answer result{query.id};
  Status status = Error{ErrorCode::kForbidden, "only a controller may ask this"};
  if (query.kind == wire::Query::Kind::kClips) {
    Result<std::vector<ClipListing>> clips = clips_for(query.subject);
    status = clips ? Status() : clips.error();
    if (clips) result.clips = *std::move(clips);
  } else if (guest.viewer->sender().is_controller()) {
    status = snapshot(query.subject, {query.time, query.viewer, query.drawn_at, query.clips_only},
                      result.snapshot);
  }
  return status ? result : Answer{query.id, status.error()};
}

void RoomHost::answer_queries(Guest& guest, Instant now) {
  using Kind = wire::Query::Kind;
  replication::Viewer& viewer = *guest.viewer;
  const bool is_controller = viewer.sender().is_controller();
  for (std::deque<wire::Query>& queries = viewer.queries();
       !queries.empty() && now >= guest.next_answer && viewer.backlog() < kBacklogForAnswers;
       queries.pop_front()) {
    const wire::Query& query = queries.front();
    if (query.kind == Kind::kStartFeed || query.kind == Kind::kStopFeed) {
      set_feed(guest, is_controller && query.kind == Kind::kStartFeed);
      continue;
    }
    const bool inspects = query.kind == Kind::kSetup || query.kind == Kind::kSolids;
    Bytes bytes = inspects && is_controller ? answer_inspection(room_, query)
                                            : wire::encode_answer(answer(guest, query));
    if (constexpr std::size_t kLargest = wire::kLargestRecord / 2; bytes.size() > kLargest) {
      bytes = wire::encode_answer(
          {query.id,
           make_error(ErrorCode::kLimit, "the answer is over the limit of {} bytes", kLargest)});
    }
    viewer.tell(wire::AnswerRecord{std::move(bytes)});
    if (!is_controller) guest.next_answer = now + kAnswerSpacing;
  }
}

}  // namespace posewire::host
