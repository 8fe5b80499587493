// What all the admin port's routes answer with.
#pragma once

#include <future>
#include <optional>
#include <string>

#include "common/base/error.h"
#include "server/content/json/dump.h"
#include "server/support/http/http.h"

namespace posewire::daemon {

HttpResponse answer(json::Json object, int status = 200);
HttpResponse refuse(int status, const Error& error);
HttpResponse refuse(const Error& error);
HttpResponse refuse_body(const Error& error);
HttpResponse no_route(const HttpRequest& request);
HttpResponse wrong_method(const std::string& allowed);

bool is_get(const HttpRequest& request);

// Nothing if the time runs out first.
template <typename T>
Result<std::optional<T>> await(std::future<T> future, double seconds) {
  if (future.wait_for(from_seconds(seconds)) != std::future_status::ready) {
    return std::optional<T>();
  }
  try {
    return std::optional<T>(future.get());
  } catch (const std::future_error&) {
    return make_error(ErrorCode::kUnavailable, "the room has closed, or is too far behind");
  }
}

}  // namespace posewire::daemon
