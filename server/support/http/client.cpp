#include <boost/asio/connect.hpp>

#include "common/base/error.h"
#include "server/support/http/beast.h"
#include "server/support/http/http.h"

namespace posewire::daemon {
namespace {

constexpr std::size_t kLongestLine = 1 << 20;

// One request and its answer. Destroying it abandons whatever is under way.
class Call {
 public:
  Call(const HttpClient& client, const std::string& method, const std::string& target)
      : client_(&client) {
    const bool is_ipv6 = client.host.find(':') != std::string::npos;
    request_.method_string(method);
    request_.target(target);
    request_.set(
        http::field::host,
        fmt::format("{}:{}", is_ipv6 ? "[" + client.host + "]" : client.host, client.port));
    request_.keep_alive(false);
    parser_.body_limit(UINT64_MAX);
    parser_.skip(method == "HEAD");
  }

  asio::io_context& context() { return context_; }
  http::request<http::string_body>& request() { return request_; }

  awaitable<HttpResponse> fetch() {
    co_await send();
    while (!parser_.is_done()) co_await read_some();
    auto& message = parser_.get();
    HttpResponse response{static_cast<int>(message.result_int()), std::move(message.body()),
                          message[http::field::content_type]};
    for (const auto& field : message) response.headers.emplace(field.name_string(), field.value());
    co_return response;
  }

  awaitable<void> follow(std::function<void(std::string_view)> on_line) {
    co_await send();
    std::string& pending = parser_.get().body();
    while (!parser_.is_done() && pending.size() <= kLongestLine) {
      co_await read_some();
      for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos;) {
        on_line(std::string_view(pending).substr(0, end));
        pending.erase(0, end + 1);
      }
    }
  }

 private:
  awaitable<void> send() {
    const auto endpoints =
        tcp::resolver(context_).resolve(client_->host, std::to_string(client_->port));
    co_await asio::async_connect(socket_, endpoints, use_awaitable);
    socket_.set_option(tcp::no_delay(true));
    request_.prepare_payload();
    co_await http::async_write(socket_, request_, use_awaitable);
  }

  awaitable<std::size_t> read_some() {
    buffer_.reserve(kReadBytes);
    return http::async_read_some(socket_, buffer_, parser_, use_awaitable);
  }

  const HttpClient* client_;
  http::request<http::string_body> request_;
  http::response_parser<http::string_body> parser_;
  beast::flat_buffer buffer_{kReadBytes};
  asio::io_context context_;  // After all that its unfinished operations refer to.
  tcp::socket socket_{context_};
};

}  // namespace

Result<HttpResponse> HttpClient::call(const std::string& method, const std::string& target,
                                      const std::string& body, const HttpHeaders& headers) const {
  try {
    Call call(*this, method, target);
    call.request().body() = body;
    if (!body.empty()) call.request().set(http::field::content_type, "application/json");
    for (const auto& [name, value] : headers) call.request().set(name, value);
    auto answer = asio::co_spawn(call.context(), call.fetch(), asio::use_future);
    call.context().run_for(timeout);
    if (answer.wait_for(Duration(0)) == std::future_status::ready) return answer.get();
    return make_error(ErrorCode::kUnavailable, "no answer within {:g} s", to_seconds(timeout));
  } catch (const boost::system::system_error& failure) {
    return make_error(ErrorCode::kUnavailable, "no answer: {}", failure.code().message());
  }
}

void HttpClient::follow(const std::string& target, const std::stop_token& stop,
                        const std::function<void(std::string_view)>& on_line) const {
  try {
    Call call(*this, "GET", target);
    asio::co_spawn(call.context(), call.follow(on_line), asio::detached);
    const std::stop_callback on_stop(stop, [&call] { call.context().stop(); });
    while (call.context().run_one_for(timeout) > 0) {
    }
  } catch (const boost::system::system_error&) {
    return;  // Out of descriptors, which ends it like any failure to connect.
  }
}

}  // namespace posewire::daemon
