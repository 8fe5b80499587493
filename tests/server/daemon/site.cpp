#include "tests/server/daemon/site.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>
#include <stdexcept>
#include <utility>

#include "common/files/files.h"

namespace posewire::daemon {
namespace {

// Generous, for a loaded machine under a sanitizer. Only a failing test waits this long.
constexpr Duration kPatience = std::chrono::seconds(60);

bool wait_until(const std::function<bool()>& done) {
  const Instant deadline = Instant::clock::now() + kPatience;
  while (!done()) {
    if (Instant::clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(8));
  }
  return true;
}

template <typename T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::string slider(double height) {
  return fmt::format(R"(<mc3 version="0.3" model="Slider">
  <objects><box name="Box" size="1 1 1"/></objects>
  <actions><action name="Slide" duration="1000">
    <channel target="Box" property="position.x">
      <keyframe time="0" value="0"/><keyframe time="1000" value="1000"/></channel>
    <channel target="Box" property="position.y"><keyframe time="0" value="{}"/></channel>
  </action></actions></mc3>)",
                     height);
}

std::string text_in(const std::filesystem::path& file) {
  return std::string(text_of(read_start(file, 1 << 20)));
}

nlohmann::json json_of(const HttpResponse& response) {
  return must(formats::parse_object(response.body));
}

Process::Process(std::vector<std::string> arguments, std::vector<std::string> variables) {
  arguments.insert(arguments.begin(), POSEWIRED);
  const std::string output = folder_.write("output", "").string();
  const std::string log = folder_.write("log", "").string();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY, 0);
  const int error = posix_spawn(&id_, POSEWIRED, &actions, nullptr, pointers_to(arguments).data(),
                                pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot run " POSEWIRED);
}

Process::~Process() {
  signal(SIGKILL);
  if (!exit_code_) ::waitpid(id_, nullptr, 0);
  EXPECT_EQ(log().find("Sanitizer"), std::string::npos) << log();
}

void Process::signal(int number) const {
  if (!exit_code_) ::kill(id_, number);
}

bool Process::has_ended() {
  int status = 0;
  if (!exit_code_ && ::waitpid(id_, &status, WNOHANG) == id_) {
    exit_code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return exit_code_.has_value();
}

int Process::wait() {
  return wait_until([this] { return has_ended(); }) ? *exit_code_ : -1;
}

Site::Site()
    : log_file_(std::fopen(path("log").c_str(), "w"), std::fclose),
      log_(LogLevel::kInfo, LogFormat::kText, log_file_.get()) {
  if (!write_key_file(path("key"), key_)) throw std::runtime_error("cannot write a key");
  folder_.write("secret", std::string(kSecret) + "\n");
  std::filesystem::create_directory(path("assets"));
  folder_.write("assets/slider.mc3.xml", slider(1));
}

Site::~Site() = default;

Daemon& Site::start(const std::function<void(Settings&)>& adjust) {
  Settings settings = must(read_settings(std::nullopt, [this](Settings& plain) {
    plain.listen = listen_.to_string();
    plain.admin = admin_.to_string();
    plain.key_file = path("key");
    plain.admin_secret_file = path("secret");
    plain.assets = {{.path = path("assets")}};
  }));
  adjust(settings);
  daemon_ = must(Daemon::start(must(Resources::gather(std::move(settings))), log_));
  listen_ = daemon_->listen_address();
  admin_ = daemon_->admin_address();
  return *daemon_;
}

std::vector<std::string> Site::flags(const std::vector<std::string>& more) const {
  std::vector<std::string> all{"--listen",   listen_.to_string(), "--admin",  admin_.to_string(),
                               "--key-file", path("key"),         "--assets", path("assets")};
  all.insert(all.end(), {"--admin-secret-file", path("secret")});
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Process& Site::launch(std::vector<std::string> flags, std::vector<std::string> variables) {
  process_ = std::make_unique<Process>(std::move(flags), std::move(variables));
  if (!until([this] { return process_->output().ends_with('\n') || process_->has_ended(); }) ||
      process_->has_ended()) {
    throw std::runtime_error("posewired did not start: " + process_->log());
  }
  nlohmann::json addresses = must(formats::parse_object(process_->output()));
  listen_ = must(net::Address::parse(addresses["listen"].get<std::string>()));
  admin_ = must(net::Address::parse(addresses["admin"].get<std::string>()));
  return *process_;
}

std::string Site::log() const {
  return process_ ? process_->log() : text_in(path("log"));
}

HttpResponse Site::call(const std::string& method, const std::string& target,
                        const std::string& body, HttpHeaders headers) const {
  headers.try_emplace("Authorization", "Bearer " + std::string(kSecret));
  const HttpClient client{admin_.is_ipv6() ? "::1" : "127.0.0.1", admin_.port(), kPatience};
  return must(client.call(method, target, body, headers));
}

Tick Site::command(const std::string& room, const std::string& commands) const {
  const HttpResponse response =
      call("POST", "/v1/rooms/" + room + "/commands", R"({"commands":[)" + commands + "]}");
  nlohmann::json answer = json_of(response);
  if (response.status != 200 || answer["refused"].get<double>() != 0) {
    throw std::runtime_error(response.body);
  }
  return static_cast<Tick>(answer["tick"].get<double>());
}

Tick Site::spawn_slider(const std::string& room, double time) const {
  return command(room, fmt::format(R"({{"spawn":{{"character":"c","rig":"slider","owner":"olga"}}}},
      {{"play":{{"character":"c","clip":"slider/Slide","fade":0,"time":{}}}}})",
                                   time));
}

double Site::metric(const std::string& series) const {
  const std::string text = call("GET", "/metrics").body;
  const std::size_t at = text.find("\n" + series + " ");
  if (at == std::string::npos) throw std::runtime_error("there is no series " + series);
  return std::stod(text.substr(at + series.size() + 2));
}

Token Site::token(const std::string& room, const std::string& name, Role role) const {
  return token({listen_.to_string(), room, name, role, 120, 60});
}

Token Site::token(const TokenRequest& request) const {
  return must(issue_token(key_, request));
}

Client& Site::connect(const Token& token, ClientOptions options) {
  return clients_.emplace_back(must(Client::connect(token, std::move(options))));
}

Client& Site::join(const Token& token, ClientOptions options) {
  Client& client = connect(token, std::move(options));
  if (!until([&] { return client.state() != ConnectionState::kConnecting; }) ||
      client.state() != ConnectionState::kConnected) {
    throw std::runtime_error("cannot join: " + client.close_reason().value_or(Error()).message);
  }
  return client;
}

Outcome Site::ask(Client& client, Command command) {
  const Result<CommandId> id = client.send(std::move(command));
  if (!id) return {id.error()};
  const auto reply = [&] { return std::ranges::find(client.replies(), *id, &Reply::command); };
  if (!until([&] { return reply() != client.replies().end(); })) {
    throw std::runtime_error("no reply came");
  }
  return reply()->outcome;
}

bool Site::until(const std::function<bool()>& done) {
  return wait_until([&] {
    for (Client& client : clients_) client.update(Instant::clock::now());
    return done();
  });
}

Position box_seen_by(const Client& client) {
  const std::optional<Character> character = client.find("c");
  if (!character) return {NAN, NAN, NAN};
  return character->world_pose()[character->find_joint("Box").value()].position;
}

}  // namespace posewire::daemon
