// HTTP for the admin port, the Agones sidecar and `posewire view`. Only http.cpp sees cpp-httplib.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/time.h"
#include "common/net/socket/address.h"

namespace posewire::daemon {

using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method;
  std::string target;                             // As it was sent, with its escapes and query.
  std::multimap<std::string, std::string> query;  // Decoded.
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
};

// Answers one request on each connection, on a thread of its own.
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

// For one thread at a time, except for interrupt().
class HttpClient {
 public:
  HttpClient(const std::string& host, std::uint16_t port, Duration timeout);
  ~HttpClient();

  // A body is sent as JSON.
  Result<HttpResponse> call(const std::string& method, const std::string& target,
                            const std::string& body = "", const HttpHeaders& headers = {});
  // GETs an answer that goes on and on, until it ends, falls silent or `on_line` returns false.
  void follow(const std::string& target, const std::function<bool(std::string_view)>& on_line);
  // Ends a call that is under way.
  void interrupt();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::daemon
