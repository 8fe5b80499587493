// Joins a room, and prints what a game would draw and react to.
//
//   example_client TOKEN [SECONDS]
//
// A game gets its token from its backend. `posewire token` prints one, and so does `./dev demo`.
#include <posewire/client.h>
#include <posewire/token.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>

using Clock = std::chrono::steady_clock;

int fail(const posewire::Error& error) {
  std::cerr << error.message << '\n';
  return 1;
}

void draw(const posewire::Character& character) {
  // One transform for each of character.joints(); a skinned mesh would take local_pose().
  const posewire::Position tip = character.world_pose().back().position;
  std::cout << character.name() << ": " << character.joints().back().name << " is at " << tip.x
            << ' ' << tip.y << ' ' << tip.z << '\n';
}

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): results are checked first.
  if (argc < 2) return fail({.message = "usage: example_client TOKEN [SECONDS]"});
  const auto token = posewire::token_from_text(argv[1]);
  if (!token) return fail(token.error());
  auto client = posewire::Client::connect(*token);
  if (!client) return fail(client.error());

  const int frames = 60 * (argc > 2 ? std::atoi(argv[2]) : 10);
  for (int frame = 1; frame <= frames;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
    client->update(Clock::now());  // Never waits for the network.
    if (client->state() == posewire::ConnectionState::kClosed) return fail(*client->close_reason());
    if (client->state() == posewire::ConnectionState::kConnecting) continue;

    for (const posewire::Event& event : client->events()) {
      std::cout << event.character << ": " << name_of(event.kind) << ' ' << event.track << '\n';
    }
    if (frame++ % 60 != 0) continue;  // A game would draw in every frame.
    for (const posewire::Character& character : client->characters()) draw(character);
  }
}
