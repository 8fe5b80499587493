#include "tests/compat/embedded.h"

#include <fmt/format.h>
#include <posewire/client.h>
#include <posewire/server.h>

#include <algorithm>

#include "common/assets/assets.h"
#include "server/content/json/batch_json.h"
#include "tests/compat/transcript.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

using test::require;

// Its JSON without the punctuation, so that numbers stand apart.
std::string command_words(Command command) {
  if (auto* load = std::get_if<Load>(&command)) load->data.clear();
  if (auto* spawn = std::get_if<Spawn>(&command)) spawn->restored = false;  // It came later.
  std::string text = require(json::to_json({{std::move(command)}}));
  std::ranges::replace_if(
      text, [](char c) { return std::string_view("{}[]:,\"").find(c) != std::string_view::npos; },
      ' ');
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

}  // namespace

Lines transcribe_restored(ByteView json) {
  Server server = require(Server::create());
  const Batch saved = require(json::parse_batch(json));
  std::vector<std::string> simulated;
  for (const Command& command : saved.commands) {
    require(server.apply(command));
    if (const auto* drive = std::get_if<Drive>(&command)) simulated.push_back(drive->character);
  }

  Lines out;
  for (const Command& command : server.saved_state()) out.push_back(command_words(command));
  for (int tick = 0; tick <= 60; ++tick) {
    server.tick();
    for (const Event& event : server.events()) out.push_back(words(event));
    if (tick % 30 != 0 && tick != 5) continue;
    for (const std::string_view name : server.characters()) {
      // A later solver may move force-based joints differently.
      if (std::ranges::count(simulated, name) > 0) continue;
      transcribe(name, require(server.snapshot(name)), out);
    }
  }
  return out;
}

Lines watch_every_clip(const Bytes& bundle, const std::filesystem::path& cache) {
  std::vector<Bytes> to_client;
  std::vector<Bytes> to_server;
  Server server = require(Server::create({.send = [&](PeerId /*peer*/, ByteView datagram) {
    to_client.emplace_back(datagram.begin(), datagram.end());
  }}));
  require(server.apply(Load{.name = "kit", .data = bundle}));
  const anim::Bundle kit = require(wire::decode_bundle(bundle));
  for (const auto& [name, clip] : kit.clips) {
    const auto fits = [&joint = clip->joints.at(0).joint](const anim::Bundle::NamedRig& named) {
      return named.rig->find_joint(joint).has_value();
    };
    const auto rig = std::ranges::find_if(kit.rigs, fits);
    if (rig == kit.rigs.end()) throw std::runtime_error("no rig fits the clip " + name);
    require(server.apply(Spawn{.character = name, .rig = "kit/" + rig->name}));
    // Held still, so that what is drawn does not depend on the playout clock.
    require(server.apply(Play{.character = name,
                              .clip = "kit/" + name,
                              .fade = 0,
                              .speed = 0,
                              .time = clip->duration * 0.4}));
  }
  Client client = require(Client::connect(
      require(server.issue_token("ann")),
      {.mode = Mode::kHybrid, .cache_folder = cache.string(), .send = [&](ByteView datagram) {
         to_server.emplace_back(datagram.begin(), datagram.end());
       }}));

  for (int tick = 0; tick < 60; ++tick) {
    const Server::Clock::time_point now(std::chrono::microseconds(33'333) * tick);
    for (const Bytes& datagram : std::exchange(to_server, {})) server.receive(1, datagram, now);
    server.tick(now);
    for (const Bytes& datagram : std::exchange(to_client, {})) client.receive(datagram);
    client.update(now);
  }

  Lines out;
  for (const Character& character : client.characters()) {
    for (const Transform& joint : character.local_pose()) {
      out.push_back(fmt::format("{} {}", character.name(), words(joint)));
    }
  }
  return out;
}

}  // namespace posewire::compat
