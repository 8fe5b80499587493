#include "tools/view/site.h"

#include <posewire/token.h>
#include <sodium.h>

#include <array>
#include <utility>

#include "common/base/error.h"
#include "tools/view/requests.h"

namespace posewire::view {
namespace {

using daemon::HttpRequest;
using daemon::HttpResponse;

constexpr Duration kLongestReply = std::chrono::seconds(10);

std::string new_secret() {
  constexpr std::size_t kSecretBytes = 16;
  const Key random = generate_key();
  std::array<char, 2 * kSecretBytes + 1> hex{};
  return sodium_bin2hex(hex.data(), hex.size(), random.data(), kSecretBytes);
}

HttpResponse plain(int status, std::string text) {
  return {status, std::move(text), "text/plain; charset=utf-8"};
}

HttpResponse refusal(const Error& error) {
  return plain(error.code == ErrorCode::kNotFound ? 404 : 400, error.message);
}

}  // namespace

Site::Site(Source& source, std::string_view page)
    : secret_(new_secret()), page_(page), source_(&source) {}

std::string Site::url(const net::Address& local) const {
  return fmt::format("http://{}/?secret={}", local.to_string(), secret_);
}

Duration Site::update() {
  const std::scoped_lock lock(mutex_);
  return source_->update(Instant::clock::now());
}

bool Site::tidy_up() {
  const std::scoped_lock lock(mutex_);
  return source_->tidy_up();
}

Status Site::admit(const HttpRequest& request) const {
  const std::string port = fmt::format(":{}", request.local.port());
  if (request.host != "127.0.0.1" + port && request.host != "localhost" + port)
    return make_error(ErrorCode::kForbidden, "the host must be 127.0.0.1{0} or localhost{0}", port);
  if (request.origin && *request.origin != "http://" + request.host)
    return make_error(ErrorCode::kForbidden, "no other site may call this one");
  if (!request.query) return request.query.error();
  const std::string given = parameter(request, "secret");
  if (given.size() != secret_.size() ||
      sodium_memcmp(given.data(), secret_.data(), given.size()) != 0)
    return make_error(ErrorCode::kForbidden, "open the whole address that posewire view printed");
  return {};
}

HttpResponse Site::answer(const HttpRequest& request) {
  const Status admitted = admit(request);
  const bool forbidden = !admitted && admitted.error().code == ErrorCode::kForbidden;
  HttpResponse response =
      admitted ? route(request) : plain(forbidden ? 403 : 400, admitted.error().message);
  // The page adds a policy of its own, which lets only its one script and style run.
  response.headers = {{"Cache-Control", "no-store"},
                      {"Content-Security-Policy", "frame-ancestors 'none'"},
                      {"Referrer-Policy", "same-origin"},
                      {"X-Content-Type-Options", "nosniff"}};
  return response;
}

HttpResponse Site::route(const HttpRequest& request) {
  const std::string path = request.target.substr(0, request.target.find('?'));
  if (request.method == "GET" && path == "/")
    return {200, std::string(page_), "text/html; charset=utf-8"};
  if (request.method == "GET" && path == "/frame") return frame(request);
  if (request.method == "GET") {
    const Result<Wanted> wanted = read_wanted(path, request);
    return wanted ? fetch(*wanted) : refusal(wanted.error());
  }
  if (request.method != "POST") return plain(404, "there is nothing here");
  const Result<Action> action = read_action(path, request);
  return action ? act(*action) : refusal(action.error());
}

HttpResponse Site::fetch(const Wanted& wanted) {
  const std::scoped_lock lock(mutex_);
  Result<std::string> content = source_->fetch(wanted);
  if (!content) return refusal(content.error());
  return {200, *std::move(content), "application/octet-stream"};
}

HttpResponse Site::frame(const HttpRequest& request) {
  const Result<Query> query = read_query(request);
  if (!query) return plain(400, query.error().message);
  const std::scoped_lock lock(mutex_);
  Frame shown;
  source_->show(*query, Instant::clock::now(), shown);
  return {200, shown.finish(parameter(request, "version")), "application/octet-stream"};
}

HttpResponse Site::act(const Action& action) {
  std::unique_lock lock(mutex_);
  std::future<Status> outcome = source_->act(action);
  lock.unlock();
  if (outcome.wait_for(kLongestReply) != std::future_status::ready)
    return plain(504, "the server has not answered yet");
  const Status status = outcome.get();
  return status ? plain(200, "") : plain(400, status.error().message);
}

}  // namespace posewire::view
