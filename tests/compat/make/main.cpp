// Writes the fixtures of the code that it is built from into a new folder.
#include <posewire/server.h>

#include <exception>
#include <iostream>

#include "common/assets/assets.h"
#include "server/content/json/batch_json.h"
#include "tests/compat/bundle.h"
#include "tests/compat/embedded.h"
#include "tests/compat/frames.h"
#include "tests/compat/make/make.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

using test::require;

// Saved with tracks in mid-fade, both in and out.
std::string make_saved_state(const Bytes& kit) {
  Server server = require(Server::create());
  require(server.apply(Load{.name = "kit", .data = kit}));
  for (const Command& command : opening_scene()) require(server.apply(command));
  for (int tick = 0; tick < 10; ++tick) server.tick();
  require(server.apply(Play{.character = "me", .clip = "kit/run", .fade = 0.5, .group = "legs"}));
  for (int tick = 0; tick < 4; ++tick) server.tick();
  return require(json::to_json({server.saved_state()}));
}

void make_fixtures(const std::filesystem::path& folder) {
  if (!std::filesystem::create_directories(folder)) {
    throw std::runtime_error(folder.string() + " exists; a release's fixtures are made only once");
  }
  const Streams streams = make_streams();
  const Bytes rigs = wire::encode(streams.rigs);
  write_bytes(folder / "codec1.bundle", rigs);
  write_lines(folder / "codec1.frames", streams.frames);
  write_lines(folder / "codec1.txt",
              decode_streams(require(wire::decode_bundle(rigs)), streams.frames).poses);

  const Bytes kit = wire::encode(make_kit());
  write_bytes(folder / "kit.bundle", kit);
  write_lines(folder / "kit.txt", transcribe_bundle(require(wire::decode_bundle(kit))));

  for (const std::string mode : {"joints", "hybrid"}) {
    const Capture capture = make_capture(mode == "hybrid" ? Mode::kHybrid : Mode::kJoints, kit);
    write_lines(folder / (mode + ".capture"), capture.steps);
    write_lines(folder / (mode + ".server.txt"), capture.server);
    write_lines(folder / (mode + ".client.txt"), capture.client);
  }

  const std::string state = make_saved_state(kit);
  write_lines(folder / "state.json", {state});
  write_lines(folder / "state.txt", transcribe_restored(bytes_of(state)));

  write_lines(folder / "cache.txt", watch_every_clip(kit, folder / "cache"));
}

}  // namespace
}  // namespace posewire::compat

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: make_fixtures FOLDER\n";
    return 2;
  }
  posewire::compat::make_fixtures(argv[1]);
  return 0;
} catch (const std::exception& failure) {
  std::cerr << "make_fixtures: " << failure.what() << '\n';
  return 1;
}
