// usage: replay_capture CAPTURE
// Plays the client's end of what portable_capture wrote. It prints every joint's place in the world
// after every update, unrounded, and then the events and replies.
#include <fmt/format.h>
#include <posewire/v1/commands.pb.h>

#include "common/commands/commands.h"
#include "tests/compat/client_end.h"
#include "tests/support/require.h"

using namespace posewire;
using namespace posewire::compat;

namespace {

Batch decode_batch(const Step& step) {
  v1::Batch message;
  if (!wire::parse_quietly(from_hex(step.argument), message)) step.refuse();
  return test::require(wire::from_message(message));
}

void print_joints(const Step& step, const Character& character) {
  for (std::size_t joint = 0; joint < character.joints().size(); ++joint) {
    const auto [x, y, z] = character.world_pose()[joint].position;
    fmt::print("joint {} {} {} at {} {} {}\n", step.microseconds, character.name(), joint, x, y, z);
  }
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test.
  if (argc != 2) return 2;
  ClientEnd client([](ByteView /*payload*/, Instant /*now*/) {}, decode_batch);
  for (const std::string& line : read_lines(argv[1])) {
    const Step step = Step::parse(line);
    if (step.action == "look") continue;
    client.run(step);
    if (step.action != "update") continue;
    for (const Character& character : client.characters()) print_joints(step, character);
  }
  for (const std::string& line : client.transcript()) fmt::print("{}\n", line);
}
