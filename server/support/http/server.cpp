// One thread does all the reading and writing, in a coroutine for each connection, so a slow peer
// holds no thread until the head of its request is whole.
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>
#include <thread>

#include "common/base/error.h"
#include "server/support/http/acceptor.h"
#include "server/support/http/beast.h"
#include "server/support/http/decoding.h"
#include "server/support/http/http.h"

namespace posewire::daemon {
namespace {

constexpr std::size_t kHeadBytes = 16384;
constexpr Duration kTimeForHead = std::chrono::seconds(5);
constexpr Duration kTimeToLinger = std::chrono::seconds(2);
constexpr Duration kTimeToStop = std::chrono::milliseconds(250);
constexpr Duration kAcceptRetry = std::chrono::milliseconds(10);

// One request and its answer.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(tcp::socket socket, Duration timeout, const HttpServer::Handler& handler)
      : socket_(std::move(socket)), timeout_(timeout), handler_(&handler) {
    buffer_.reserve(kReadBytes);
    parser_.header_limit(kHeadBytes);
    parser_.body_limit(UINT64_MAX);  // Until the handler names one.
  }

  // It ends in an exception if the peer goes away, or takes too long over the answer.
  static awaitable<void> run(std::shared_ptr<Exchange> self) {
    const Status head = co_await self->read_head();
    if (!self->parser_.got_some()) co_return;  // Browsers open connections that they never use.
    HttpResponse response;
    std::optional<asio::thread_pool> worker;
    if (head) {
      worker.emplace(1);
      response = co_await asio::co_spawn(*worker, self->call_handler(), use_awaitable);
      if (!response.more) worker.reset();
    } else {
      response = {400, head.error().message + "\n", "text/plain"};
    }
    co_await self->write(response);
    if (worker && !self->is_head_) co_await self->write_more(response, *worker);
    co_await self->linger();
  }

  void abandon() { socket_.close(); }

 private:
  awaitable<Status> read_head() {
    const Duration limit = std::min(kTimeForHead, timeout_);
    beast::error_code error;
    set_deadline(limit);
    const std::size_t size = co_await http::async_read_header(
        socket_, buffer_, parser_, asio::redirect_error(use_awaitable, error));
    clear_deadline();
    if (error == asio::error::operation_aborted) {
      co_return invalid("the headers took over the limit of {:g} s", to_seconds(limit));
    }
    // Beast leaves the lines that came with the first read out of its own count.
    if (error == http::error::header_limit || size > kHeadBytes) {
      co_return invalid("the headers are over the limit of {} bytes", kHeadBytes);
    }
    if (error) co_return invalid("the request is malformed: {}", error.message());
    const auto& message = parser_.get();
    // Asked now, since only this thread may use the socket.
    peer_ = address_of(socket_.remote_endpoint());
    local_ = address_of(socket_.local_endpoint());
    is_head_ = message.method() == http::verb::head;
    co_return Status();
  }

  // On the worker's thread.
  awaitable<HttpResponse> call_handler() {
    const auto& message = parser_.get();
    const std::string_view target = message.target();
    HttpRequest request{.method = message.method_string(),
                        .target = std::string(target),
                        .path = decode_path(target),
                        .query = decode_query(target),
                        .host = message[http::field::host],
                        .authorization = message[http::field::authorization],
                        .peer = peer_,
                        .local = local_};
    if (message.count(http::field::origin) > 0) request.origin = message[http::field::origin];
    request.read_body = [this](std::size_t most_bytes) { return wait_for_body(most_bytes); };
    HttpResponse response;
    try {
      response = (*handler_)(request);
    } catch (const std::exception&) {
      response.status = 500;
    }
    co_return response;
  }

  // On the worker's thread.
  Result<std::string> wait_for_body(std::size_t most_bytes) {
    const Status read = asio::co_spawn(executor_, read_body(most_bytes), asio::use_future).get();
    if (!read) return read.error();
    auto& message = parser_.get();
    return decompress(std::move(message.body()), message[http::field::content_encoding],
                      most_bytes);
  }

  awaitable<Status> read_body(std::size_t most_bytes) {
    if (parser_.content_length().value_or(0) > most_bytes) co_return body_too_large(most_bytes);
    parser_.body_limit(most_bytes);
    parser_.eager(true);
    beast::error_code error;
    auto or_error = asio::redirect_error(use_awaitable, error);
    set_deadline(timeout_);
    if (beast::iequals(parser_.get()[http::field::expect], "100-continue")) {
      constexpr std::string_view kContinue = "HTTP/1.1 100 Continue\r\n\r\n";
      co_await asio::async_write(socket_, asio::buffer(kContinue), or_error);
    }
    const std::size_t most_read = 2 * most_bytes + kHeadBytes;  // Chunks add their own lines.
    std::size_t read = 0;
    while (!error && !parser_.is_done() && read <= most_read) {
      read += co_await http::async_read_some(socket_, buffer_, parser_, or_error);
    }
    clear_deadline();
    if (read > most_read || error == http::error::body_limit ||
        error == http::error::buffer_overflow) {
      co_return body_too_large(most_bytes);
    }
    if (error == asio::error::operation_aborted) {
      co_return make_error(ErrorCode::kUnavailable, "the body took over the limit of {:g} s",
                           to_seconds(timeout_));
    }
    co_return error ? Status(body_malformed()) : Status();
  }

  awaitable<void> write(HttpResponse& response) {
    http::response<http::string_body> message;
    message.result(static_cast<unsigned>(response.status));
    message.keep_alive(false);
    if (!response.more) message.content_length(response.body.size());
    message.set(http::field::content_type, response.content_type);
    for (const auto& [name, value] : response.headers) message.set(name, value);
    if (!is_head_) message.body() = std::move(response.body);
    set_deadline(timeout_);
    co_await http::async_write(socket_, message, use_awaitable);
  }

  static awaitable<std::optional<std::string>> next_part(const HttpResponse& response) {
    co_return response.more();
  }

  awaitable<void> write_more(const HttpResponse& response, asio::thread_pool& worker) {
    socket_.set_option(tcp::no_delay(true));
    while (socket_.is_open()) {
      clear_deadline();
      const std::optional<std::string> part =
          co_await asio::co_spawn(worker, next_part(response), use_awaitable);
      if (!part) break;
      set_deadline(timeout_);
      co_await asio::async_write(socket_, asio::buffer(*part), use_awaitable);
    }
  }

  // Closing with input unread would reset the connection, and the peer could lose its answer.
  awaitable<void> linger() {
    socket_.shutdown(tcp::socket::shutdown_send);
    set_deadline(kTimeToLinger);
    buffer_.clear();
    for (beast::error_code error; !error && !is_late();) {
      co_await socket_.async_read_some(buffer_.prepare(kReadBytes),
                                       asio::redirect_error(use_awaitable, error));
    }
  }

  // From then on, any wait on the socket ends in operation_aborted. Beast's tcp_stream would close
  // the socket instead, which leaves no way to say 408.
  void set_deadline(Duration from_now) {
    deadline_.expires_after(from_now);
    enforce_deadline();
  }
  void clear_deadline() { deadline_.expires_at(Instant::max()); }
  bool is_late() const { return Instant::clock::now() >= deadline_.expiry(); }

  void enforce_deadline() {
    deadline_.async_wait([weak = weak_from_this()](beast::error_code replaced) {
      const std::shared_ptr<Exchange> self = weak.lock();
      if (replaced || !self || !self->is_late() || !self->socket_.is_open()) return;
      self->socket_.cancel();
      self->enforce_deadline();  // Again, in case that fell between two reads.
    });
  }

  tcp::socket socket_;
  asio::any_io_executor executor_ = socket_.get_executor();
  asio::steady_timer deadline_{executor_};
  Duration timeout_;
  const HttpServer::Handler* handler_;
  beast::flat_buffer buffer_{kReadBytes};
  http::request_parser<http::string_body> parser_;
  net::Address peer_;
  net::Address local_;
  bool is_head_ = false;
};

class BeastServer final : public HttpServer {
 public:
  BeastServer(const net::Address& local, Duration timeout, Handler handler)
      : timeout_(timeout), handler_(std::move(handler)) {
    address_ = listen_on(local, acceptor_);
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  net::Address address() const override { return address_; }

 private:
  void run(const std::stop_token& stop) {
    asio::co_spawn(context_, accept(), asio::detached);
    const std::stop_callback on_stop(stop, [this] { context_.stop(); });
    context_.run();

    // Answers that are on their way get a moment, and then only the handlers are waited for.
    acceptor_.close();
    context_.restart();
    context_.run_for(kTimeToStop);
    for (const std::weak_ptr<Exchange>& weak : exchanges_) {
      if (const std::shared_ptr<Exchange> exchange = weak.lock()) exchange->abandon();
    }
    context_.restart();
    context_.run();
  }

  awaitable<void> accept() {
    asio::steady_timer retry(context_);
    while (acceptor_.is_open()) {
      std::erase_if(exchanges_, [](const auto& exchange) { return exchange.expired(); });
      if (exchanges_.size() < kMostConnections) {
        const bool accepted = co_await accept_one();
        if (accepted) continue;
      }
      retry.expires_after(kAcceptRetry);
      co_await retry.async_wait(use_awaitable);
    }
  }

  awaitable<bool> accept_one() {
    try {
      tcp::socket socket = co_await acceptor_.async_accept(use_awaitable);
      auto exchange = std::make_shared<Exchange>(std::move(socket), timeout_, handler_);
      exchanges_.push_back(exchange);
      asio::co_spawn(context_, Exchange::run(std::move(exchange)), asio::detached);
      co_return true;
    } catch (const std::exception&) {
      co_return false;  // Descriptors have run out, say.
    }
  }

  Duration timeout_;
  Handler handler_;
  asio::io_context context_;
  tcp::acceptor acceptor_{context_};
  net::Address address_;
  std::vector<std::weak_ptr<Exchange>> exchanges_;
  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(const net::Address& local, Duration timeout,
                                                      Handler handler) {
  try {
    return std::unique_ptr<HttpServer>(
        std::make_unique<BeastServer>(local, timeout, std::move(handler)));
  } catch (const boost::system::system_error& failure) {
    return make_error(ErrorCode::kUnavailable, "cannot listen on {}: {}", local.to_string(),
                      failure.code().message());
  }
}

}  // namespace posewire::daemon
