#include "server/daemon/admin/room_queries.h"

#include <charconv>

#include "common/base/text.h"
#include "server/content/json/room_json.h"
#include "server/daemon/admin/answers.h"
#include "server/daemon/rooms/room_loop.h"

namespace posewire::daemon {
namespace {

// Each holds a connection for good, and the rest must be left for calls and probes.
constexpr long kMostStreams = HttpServer::kMostConnections / 4;

struct Moment {
  std::optional<double> time;
  std::string viewer;
  std::optional<double> drawn_at;
  bool clips_only = false;
};

Status read_seconds(std::string_view key, const std::string& value, std::optional<double>& out) {
  if (value.empty()) return {};
  const char* const end = value.data() + value.size();
  const auto [stop, fault] = std::from_chars(value.data(), end, out.emplace());
  if (stop != end || fault != std::errc())
    return invalid("{} {} is not a number", key, quote(value));
  return {};
}

Status read_parameter(const std::string& key, const std::string& value, Moment& moment) {
  if (key == "time") return read_seconds(key, value, moment.time);
  if (key == "drawn_at") return read_seconds(key, value, moment.drawn_at);
  if (key == "viewer") {
    moment.viewer = value;
  } else if (key == "clips_only") {
    if (value != "true" && value != "false")
      return invalid("clips_only {} is not true or false", quote(value));
    moment.clips_only = value == "true";
  } else {
    return invalid("unknown parameter {}; there are time, viewer, drawn_at and clips_only",
                   quote(key));
  }
  return {};
}

Result<Moment> read_moment(const Result<HttpQuery>& query) {
  if (!query) return query.error();
  Moment moment;
  for (const auto& [key, value] : *query) {
    if (const Status read = read_parameter(key, value, moment); !read) return read.error();
    if (query->count(key) > 1) return invalid("{} is given twice", key);
  }
  return moment;
}

// The body of an events request, a part at a time.
class EventWriter {
 public:
  EventWriter(std::shared_ptr<EventStream> stream, std::shared_ptr<const int> place)
      : stream_(std::move(stream)), place_(std::move(place)) {}

  std::optional<std::string> operator()() {
    if (has_ended_) return std::nullopt;
    const auto [ticks, end] = stream_->take(std::chrono::milliseconds(100));
    std::string text;
    for (const EventStream::OfOneTick& tick : ticks) {
      for (const Event& event : tick->events()) {
        json::Json data{{"time", json::rounded(event.time)}};
        json::add_event(event, data);
        text += "data: " + json::dump(std::move(data)) + "\n\n";
      }
    }
    if (end) {
      has_ended_ = true;
      text += "event: end\ndata: " +
              json::dump({{"code", name_of(end->code)}, {"reason", end->message}}) + "\n\n";
    }
    // A comment each second keeps proxies waiting, and finds a reader that has gone.
    quiet_turns_ = text.empty() ? quiet_turns_ + 1 : 1;
    return quiet_turns_ % 10 == 0 ? ":\n\n" : text;
  }

 private:
  std::shared_ptr<EventStream> stream_;
  std::shared_ptr<const int> place_;
  std::uint64_t quiet_turns_ = 0;
  bool has_ended_ = false;
};

}  // namespace

HttpResponse RoomQueries::ask(RoomThread& room,
                              std::function<HttpResponse(RoomLoop&)> question) const {
  auto task = std::make_shared<std::packaged_task<HttpResponse(RoomLoop&)>>(std::move(question));
  std::future<HttpResponse> future = task->get_future();
  room.post([task = std::move(task)](RoomLoop& loop) { (*task)(loop); });
  Result<std::optional<HttpResponse>> response = await(std::move(future), timeout_);
  if (!response) return refuse(response.error());
  if (!*response) return refuse({ErrorCode::kUnavailable, "the room did not answer in time"});
  return **std::move(response);
}

HttpResponse RoomQueries::viewers(RoomThread& room) const {
  return ask(room, [](RoomLoop& loop) {
    json::Json list = json::Json::array();
    loop.host().for_each_viewer([&](const replication::Viewer& viewer) {
      list.push_back({{"name", viewer.sender().name},
                      {"role", host::role_name(viewer.sender().role)},
                      {"round_trip", json::rounded(to_seconds(viewer.channel().path().rtt))}});
    });
    return answer({{"viewers", std::move(list)}});
  });
}

HttpResponse RoomQueries::snapshot(RoomThread& room, const std::string& character,
                                   const HttpRequest& request) const {
  const Result<Moment> moment = read_moment(request.query);
  if (!moment) return refuse(moment.error());
  return ask(room, [character, moment = *moment](RoomLoop& loop) {
    Snapshot taken;
    const Status found = loop.host().snapshot(
        character, {moment.time, moment.viewer, moment.drawn_at, moment.clips_only}, taken);
    if (!found) return refuse(found.error());
    json::Json pose{{"type", "pose"},
                    {"who", moment.viewer.empty() ? "server" : moment.viewer},
                    {"time", json::rounded(taken.time)},
                    {"character", character}};
    json::add_pose(taken, pose);
    return answer(std::move(pose));
  });
}

HttpResponse RoomQueries::events(RoomThread& room) const {
  const std::shared_ptr<const int> place = streams_;
  if (place.use_count() - 1 > kMostStreams) {
    return refuse(429, make_error(ErrorCode::kRateLimited, "over the limit of {} event streams",
                                  kMostStreams));
  }
  const auto stream = std::make_shared<EventStream>();
  HttpResponse response = ask(room, [stream](RoomLoop& loop) {
    loop.feed(stream);
    return HttpResponse{.content_type = "text/event-stream"};
  });
  if (response.status == 200) response.more = EventWriter(stream, place);
  return response;
}

}  // namespace posewire::daemon
