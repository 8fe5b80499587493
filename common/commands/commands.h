// Commands to and from their protobuf messages, for the few files that hold one.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include "common/base/bytes.h"

namespace google::protobuf {
class MessageLite;
}

namespace posewire::v1 {
class Batch;
class Command;
}  // namespace posewire::v1

namespace posewire::wire {

void to_message(const Command& command, v1::Command& out);
void to_message(const Batch& batch, v1::Batch& out);

// Refuses only what the plain types cannot hold, such as a vector of two numbers. The values are
// for check_command() to judge.
Result<Command> from_message(const v1::Command& message);
Result<Batch> from_message(const v1::Batch& message);

// Parses bytes from a peer without protobuf's own complaints on standard error.
bool parse_quietly(ByteView bytes, google::protobuf::MessageLite& message);

}  // namespace posewire::wire
