// A daemon on loopback with its files and clients, either in this process or as the real program.
#pragma once

#include <posewire/client.h>
#include <posewire/token.h>
#include <sys/types.h>

#include <cstdio>
#include <functional>
#include <list>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "server/content/formats/strict_json.h"
#include "server/daemon/daemon.h"
#include "tests/support/files.h"

namespace posewire::daemon {

inline constexpr std::string_view kSecret = "a-secret-for-these-tests";

// A MeshCraft file whose joint "Box" has one clip, "Slide": for 1,000 s it stays at `height` and
// moves along x at a metre a second.
std::string slider(double height);

std::string text_in(const std::filesystem::path& file);
// An answer's body, which must be JSON.
nlohmann::json json_of(const HttpResponse& response);

// A run of posewired. It is killed if it is still going when this is destroyed.
class Process {
 public:
  // It sees no variables but those given, as NAME=VALUE.
  Process(std::vector<std::string> arguments, std::vector<std::string> variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void signal(int number) const;
  bool has_ended();
  int wait();  // Its exit code, or 128 plus the signal that ended it.

  std::string output() const { return text_in(folder_.path() / "output"); }
  std::string log() const { return text_in(folder_.path() / "log"); }

 private:
  test::ScratchFolder folder_;
  pid_t id_ = 0;
  std::optional<int> exit_code_;
};

class Site {
 public:
  // Writes the key, the secret, and slider(1) as assets/slider.mc3.xml.
  Site();
  ~Site();

  const test::ScratchFolder& folder() const { return folder_; }
  std::string path(const std::string& name) const { return (folder_.path() / name).string(); }

  Daemon& start(const std::function<void(Settings&)>& adjust = [](Settings&) {});
  void stop() { daemon_.reset(); }
  // Runs the program with these flags, and waits until it is ready.
  Process& launch(std::vector<std::string> flags, std::vector<std::string> variables = {});
  // Those for the site's key, secret and assets, and for the ports it last had, if any.
  std::vector<std::string> flags(const std::vector<std::string>& more = {}) const;

  const net::Address& listen() const { return listen_; }
  const net::Address& admin() const { return admin_; }
  std::string log() const;

  // With the secret, unless the headers hold an Authorization.
  HttpResponse call(const std::string& method, const std::string& target,
                    const std::string& body = "", HttpHeaders headers = {}) const;
  // Posts a JSON list's items as commands, all of which must be applied. Returns their tick.
  Tick command(const std::string& room, const std::string& commands) const;
  // Spawns "c", owned by "olga", and plays its clip.
  Tick spawn_slider(const std::string& room, double time = 0) const;
  double metric(const std::string& series) const;

  Token token(const std::string& room, const std::string& name, Role role = Role::kViewer) const;
  Token token(const TokenRequest& request) const;
  Client& connect(const Token& token, ClientOptions options = {});
  // The same, but waits until it is connected.
  Client& join(const Token& token, ClientOptions options = {});
  Outcome ask(Client& client, Command command);

  // Updates the clients until `done`. False if that takes so long that it will never be.
  [[nodiscard]] bool until(const std::function<bool()>& done);

 private:
  test::ScratchFolder folder_;
  Key key_ = generate_key();
  net::Address listen_ = net::Address::ipv4({127, 0, 0, 1}, 0);
  net::Address admin_ = listen_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> log_file_;
  Log log_;
  std::unique_ptr<Daemon> daemon_;
  std::unique_ptr<Process> process_;
  std::list<Client> clients_;
};

// Where "Box" of the character "c" is drawn; NaNs if it is not.
Position box_seen_by(const Client& client);

}  // namespace posewire::daemon
