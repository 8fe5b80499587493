#include "server/support/http/http.h"

#include <httplib.h>

#include <future>
#include <list>
#include <utility>

#include "common/base/error.h"
#include "server/daemon/threads.h"
#include "server/support/http/timed_socket.h"

namespace posewire::daemon {
namespace {

constexpr Duration kTimeForHead = std::chrono::seconds(5);
constexpr std::size_t kHeadBytes = 16384;
constexpr std::size_t kLongestLine = 1 << 20;

// The library's own streams time each read apart, and read a line of any length.
class LimitedStream final : public httplib::Stream {
 public:
  explicit LimitedStream(TimedSocket& socket) : socket_(&socket) {}

  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  socket_t socket() const override { return socket_->descriptor(); }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

  ssize_t write(const char* bytes, size_t size) override { return socket_->write({bytes, size}); }

  // Buffered, because lines are read a byte at a time.
  ssize_t read(char* out, size_t size) override {
    if (unread_.empty()) {
      const std::ptrdiff_t count = socket_->read(buffer_);
      if (count <= 0) return count;
      unread_ = {buffer_.data(), static_cast<std::size_t>(count)};
    }
    const std::size_t count = unread_.copy(out, size);
    unread_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

 private:
  TimedSocket* socket_;
  std::array<char, 8192> buffer_{};
  std::string_view unread_;
};

// One request and its answer. The library parses and writes; the limits and routes are ours.
class Exchange final : private httplib::Server {
 public:
  Exchange(TimedSocket& socket, Duration timeout, const HttpServer::Handler& handler)
      : socket_(&socket), timeout_(timeout), handler_(&handler) {
    const HandlerWithContentReader with_body = [this](const auto& request, auto& response,
                                                      const auto& reader) {
      answer(request, response, &reader);
    };
    Post("/", with_body);
    Put("/", with_body);
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST" || request.method == "PUT") return HandlerResponse::Unhandled;
      answer(request, response, nullptr);
      return HandlerResponse::Handled;
    });
    set_exception_handler([](const auto& /*request*/, httplib::Response& response,
                             const std::exception_ptr& /*failure*/) { response.status = 500; });
  }

  void run() {
    socket_->allow(std::min(kTimeForHead, timeout_), kHeadBytes);
    LimitedStream stream(*socket_);
    bool closed = false;
    process_request(stream, true, closed, simplify);
    socket_->finish();
  }

 private:
  // Turns off the library's patterns, forms, ranges and slow compression of answers.
  static void simplify(httplib::Request& request) {
    request.path = "/";
    request.ranges.clear();
    request.headers.erase("Content-Type");
    request.headers.erase("Accept-Encoding");
  }

  Result<std::string> read_body(const httplib::Request& request,
                                const httplib::ContentReader* reader, std::size_t most_bytes) {
    std::string body;
    // Without either header there is no body, though the library would wait for one.
    if (reader == nullptr ||
        (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding"))) {
      return body;
    }
    bool too_large = request.get_header_value<std::uint64_t>("Content-Length") > most_bytes;
    socket_->allow(timeout_, 2 * most_bytes + kHeadBytes);  // Chunks add their own lines.
    const bool whole = !too_large && (*reader)([&](const char* bytes, std::size_t size) {
      too_large = size > most_bytes - body.size();
      if (!too_large) body.append(bytes, size);
      return !too_large;
    });
    if (too_large || socket_->read_too_much()) {
      return make_error(ErrorCode::kLimit, "the body is over the limit of {} bytes", most_bytes);
    }
    if (whole) return body;
    if (!socket_->timed_out()) return invalid("the body is cut short or wrongly encoded");
    return make_error(ErrorCode::kUnavailable, "the body took over the limit of {:g} s",
                      to_seconds(timeout_));
  }

  void answer(const httplib::Request& request, httplib::Response& response,
              const httplib::ContentReader* reader) {
    std::optional<std::string> origin;
    if (request.has_header("Origin")) origin = request.get_header_value("Origin");
    HttpResponse reply = (*handler_)(
        {request.method, request.target, request.params, request.get_header_value("Host"),
         std::move(origin), request.get_header_value("Authorization"), socket_->peer(),
         socket_->local(), [&](std::size_t most) { return read_body(request, reader, most); }});
    response.status = reply.status;
    response.body = std::move(reply.body);
    response.set_header("Content-Type", reply.content_type);
    for (const auto& [name, value] : reply.headers) response.set_header(name, value);
    socket_->allow(timeout_, 0);
  }

  TimedSocket* socket_;
  Duration timeout_;
  const HttpServer::Handler* handler_;
};

class ThreadedServer final : public HttpServer {
 public:
  ThreadedServer(TimedSocket socket, Duration timeout, Handler handler)
      : socket_(std::move(socket)),
        timeout_(timeout),
        handler_(std::move(handler)),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  net::Address address() const override { return socket_.local(); }

 private:
  void run(const std::stop_token& stop) {
    std::list<std::future<void>> exchanges;
    const auto is_full = [&exchanges] {
      exchanges.remove_if([](const std::future<void>& exchange) {
        return exchange.wait_for(Duration(0)) == std::future_status::ready;
      });
      return exchanges.size() >= kMostConnections;
    };
    while (std::optional<TimedSocket> accepted = socket_.accept(stop)) {
      if (auto exchange = begin(*std::move(accepted))) exchanges.push_back(*std::move(exchange));
      while (is_full() && pause(stop, std::chrono::milliseconds(5))) {
      }
    }
  }

  // With no thread to be had, the connection is dropped.
  std::optional<std::future<void>> begin(TimedSocket accepted) const {
    try {
      return std::async(
          std::launch::async,
          [this](TimedSocket socket) { Exchange(socket, timeout_, handler_).run(); },
          std::move(accepted));
    } catch (const std::system_error&) {
      return std::nullopt;
    }
  }

  TimedSocket socket_;
  Duration timeout_;
  Handler handler_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const net::Address& local, Duration timeout,
                                                      Handler handler) {
  Result<TimedSocket> socket = TimedSocket::listen(local);
  if (!socket) return socket.error();
  return std::unique_ptr<HttpServer>(
      std::make_unique<ThreadedServer>(*std::move(socket), timeout, std::move(handler)));
}

struct HttpClient::Impl : httplib::Client {
  using Client::Client;
};

HttpClient::HttpClient(const std::string& host, std::uint16_t port, Duration timeout)
    : impl_(std::make_unique<Impl>(host, port)) {
  impl_->set_connection_timeout(timeout);
  impl_->set_read_timeout(timeout);
  impl_->set_write_timeout(timeout);
  impl_->set_tcp_nodelay(true);
  impl_->set_url_encode(false);
}

HttpClient::~HttpClient() = default;

Result<HttpResponse> HttpClient::call(const std::string& method, const std::string& target,
                                      const std::string& body, const HttpHeaders& headers) {
  httplib::Request request;
  request.method = method;
  request.path = target;
  request.body = body;
  request.headers.insert(headers.begin(), headers.end());
  if (!body.empty()) request.set_header("Content-Type", "application/json");
  httplib::Result result = impl_->send(request);
  if (!result) {
    return make_error(ErrorCode::kUnavailable, "no answer: {}", httplib::to_string(result.error()));
  }
  return HttpResponse{result->status,
                      std::move(result->body),
                      result->get_header_value("Content-Type"),
                      {result->headers.begin(), result->headers.end()}};
}

void HttpClient::follow(const std::string& target,
                        const std::function<bool(std::string_view)>& on_line) {
  std::string pending;
  impl_->Get(target, [&](const char* bytes, std::size_t size) {
    pending.append(bytes, size);
    for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos;) {
      if (!on_line(std::string_view(pending).substr(0, end))) return false;
      pending.erase(0, end + 1);
    }
    return pending.size() <= kLongestLine;
  });
}

void HttpClient::interrupt() {
  impl_->stop();
}

}  // namespace posewire::daemon
