// usage: portable_capture CAPTURE OUTPUT
// Copies a capture for replay_capture, with the client's commands as protobuf in hex. The SDK
// cannot read the JSON that they are kept in.
#include <posewire/v1/commands.pb.h>

#include "common/commands/commands.h"
#include "tests/compat/capture.h"

using namespace posewire;
using namespace posewire::compat;

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test.
  if (argc != 3) return 2;
  Lines lines;
  for (const std::string& line : read_lines(argv[1])) {
    Step step = Step::parse(line);
    if (step.end != "client") continue;
    if (step.action == "send" || step.action == "stream") {
      v1::Batch message;
      wire::to_message(batch_of(step), message);
      step.argument = to_hex(bytes_of(message.SerializeAsString()));
    }
    lines.push_back(step.line());
  }
  write_lines(argv[2], lines);
}
