#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>

#include "server/daemon/admin/room_queries.h"
#include "server/daemon/admin/secrets.h"
#include "server/daemon/rooms/listener.h"
#include "server/support/http/http.h"

namespace posewire::daemon {

// The routes of the admin port. Thread-safe.
class AdminApi {
 public:
  // What the pointers name must outlive it.
  struct Setup {
    const Settings* settings;
    Key key;
    std::optional<AdminSecret> secret;  // Without one, all of /v1 is refused.
    Rooms* rooms;
    const Listener* listener;
    Log* log;
    Metrics* metrics;
  };

  explicit AdminApi(const Setup& setup) : setup_(setup), queries_(setup.settings->admin_timeout) {}

  HttpResponse handle(const HttpRequest& request);

 private:
  HttpResponse route(const HttpRequest& request);
  HttpResponse probe(std::string_view name) const;
  HttpResponse guard(const HttpRequest& request, std::span<const std::string> path);
  HttpResponse route_v1(const HttpRequest& request, std::span<const std::string> path) const;
  HttpResponse route_room(const HttpRequest& request, const std::string& name,
                          std::span<const std::string> rest) const;

  HttpResponse list_rooms() const;
  HttpResponse open_room(const HttpRequest& request, const std::string& name) const;
  HttpResponse run_commands(const HttpRequest& request, RoomThread& room) const;
  HttpResponse save_room(RoomThread& room) const;
  HttpResponse route_recording(const HttpRequest& request, RoomRecording& recording) const;
  HttpResponse make_token(const HttpRequest& request, const RoomThread& room) const;

  std::vector<net::Address> addresses_for_token(const net::Address& called) const;
  Status check_ready() const;

  Setup setup_;
  RoomQueries queries_;
  std::atomic<std::size_t> calls_under_way_ = 0;
};

}  // namespace posewire::daemon
