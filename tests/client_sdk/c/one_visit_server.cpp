// usage: one_visit_server owner|controller
// Prints a token, and serves a walking "hero" on loopback until its holder leaves, or for 100 s.
#include <posewire/server.h>

#include <iostream>
#include <thread>

using namespace posewire;
using namespace std::chrono_literals;

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test.
  const bool controls = argc > 1 && std::string_view(argv[1]) == "controller";
  Server server = *Server::create({.listen = "127.0.0.1:0"});
  const bool ready = server.apply(Load{.path = "examples/assets/hero.mc3.xml"}) &&
                     server.apply(Load{.path = "examples/sets/player.json"}) &&
                     server.apply(Spawn{.character = "hero", .rig = "hero", .owner = "guest"}) &&
                     server.apply(Play{.character = "hero", .clip = "hero/Walk"});
  if (!ready) return 1;
  const Token token = *server.issue_token("guest", controls ? Role::kController : Role::kOwner);
  std::cout << token_to_text(token) << '\n' << std::flush;

  bool visited = false;
  for (auto due = Server::Clock::now(); server.time() < 100; due += 1'000'000'000ns / 30) {
    std::this_thread::sleep_until(due);
    if (!server.apply(Move{"hero", Position{0, 0, 1.4 * server.time()}})) return 1;
    server.tick();
    if (visited && server.viewers().empty()) return 0;
    visited = !server.viewers().empty();
  }
  return 1;
}
