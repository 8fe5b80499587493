#include "server/daemon/admin/answers.h"

#include "common/base/text.h"

namespace posewire::daemon {

HttpResponse answer(json::Json object, int status) {
  return {status, json::dump(std::move(object)) + "\n"};
}

HttpResponse refuse(int status, const Error& error) {
  return answer({{"code", name_of(error.code)}, {"reason", error.message}}, status);
}

HttpResponse refuse(const Error& error) {
  switch (error.code) {
    case ErrorCode::kNotFound: return refuse(404, error);
    case ErrorCode::kConflict: return refuse(409, error);
    case ErrorCode::kUnavailable: return refuse(503, error);
    default: return refuse(400, error);
  }
}

HttpResponse refuse_body(const Error& error) {
  if (error.code == ErrorCode::kLimit) return refuse(413, error);
  return refuse(error.code == ErrorCode::kUnavailable ? 408 : 400, error);
}

HttpResponse no_route(const HttpRequest& request) {
  return refuse(make_error(ErrorCode::kNotFound, "there is nothing at {}", quote(request.target)));
}

HttpResponse wrong_method(const std::string& allowed) {
  HttpResponse response = refuse(405, invalid("the method must be {}", allowed));
  response.headers["Allow"] = allowed;
  return response;
}

bool is_get(const HttpRequest& request) {
  return request.method == "GET" || request.method == "HEAD";
}

}  // namespace posewire::daemon
