// HTTP for the admin port, the Agones sidecar and `posewire view`. Boost.Beast is slow to compile,
// so it stays behind this header.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.h"
#include "common/net/socket/address.h"

namespace posewire::daemon {

using HttpHeaders = std::map<std::string, std::string>;
using HttpQuery = std::multimap<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string target;                     // As it was sent, with its escapes and query.
  Result<std::vector<std::string>> path;  // Its segments, decoded. There is at least one.
  Result<HttpQuery> query;                // Decoded.
  std::string host;
  std::optional<std::string> origin;
  std::string authorization;
  net::Address peer;
  net::Address local;

  // Nothing is read unless this is called. It fails with kLimit past `most_bytes`, counted after
  // decompression, and with kUnavailable when the time is up.
  std::function<Result<std::string>(std::size_t most_bytes)> read_body;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string content_type = "application/json";
  HttpHeaders headers;
  // If set, the body goes on with what this gives, until it gives nothing. It is called on the
  // handler's thread, and should return, with an empty text if need be, within a tenth of a second.
  std::function<std::optional<std::string>()> more;
};

// Answers one request on each connection. Each call of the handler has a thread of its own, so it
// may block.
class HttpServer {
 public:
  static constexpr std::size_t kMostConnections = 256;  // More wait to be accepted.
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // `timeout` is for the whole of a body to arrive, and again for the answer to leave.
  static Result<std::unique_ptr<HttpServer>> start(const net::Address& local, Duration timeout,
                                                   Handler handler);
  virtual ~HttpServer() = default;

  virtual net::Address address() const = 0;
};

// Makes a connection for each call. Thread-safe.
struct HttpClient {
  // A body is sent as JSON. The timeout is for the whole call.
  Result<HttpResponse> call(const std::string& method, const std::string& target,
                            const std::string& body = "", const HttpHeaders& headers = {}) const;
  // GETs an answer that goes on and on, until it ends, is silent for the timeout, or `stop`.
  void follow(const std::string& target, const std::stop_token& stop,
              const std::function<void(std::string_view)>& on_line) const;

  std::string host;
  std::uint16_t port = 0;
  Duration timeout{};
};

}  // namespace posewire::daemon
