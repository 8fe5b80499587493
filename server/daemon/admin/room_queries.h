#pragma once

#include <functional>
#include <memory>
#include <string>

#include "server/daemon/rooms/room_thread.h"
#include "server/support/http/http.h"

namespace posewire::daemon {

// The routes by which gameplay reads a room. Thread-safe.
class RoomQueries {
 public:
  explicit RoomQueries(double timeout) : timeout_(timeout) {}

  HttpResponse viewers(RoomThread& room) const;
  HttpResponse snapshot(RoomThread& room, const std::string& character,
                        const HttpRequest& request) const;
  // As server-sent events. None is missed once the answer's head has been sent.
  HttpResponse events(RoomThread& room) const;

 private:
  // Makes the answer on the room's thread, between two ticks.
  HttpResponse ask(RoomThread& room, std::function<HttpResponse(RoomLoop&)> question) const;

  double timeout_;
  std::shared_ptr<const int> streams_ = std::make_shared<int>();  // Each open one holds it too.
};

}  // namespace posewire::daemon
