#include "common/commands/commands.h"

#include <google/protobuf/stubs/logging.h>

#include <limits>
#include <utility>

#include "common/commands/message_fields.h"

namespace posewire::wire {

void to_message(const Command& command, v1::Command& out) {
  write_command(command, out);
}

void to_message(const Batch& batch, v1::Batch& out) {
  for (const Command& command : batch.commands) write_command(command, *out.add_commands());
  if (batch.tick) out.set_tick(*batch.tick);
  out.set_key(batch.key);
}

Result<Command> from_message(const v1::Command& message) {
  FieldReader fields;
  std::optional<Command> command = read_command(message, fields);
  if (!command) return invalid("the command is empty, or of a kind that this version lacks");
  if (!fields.status()) return fields.status().error();
  return *std::move(command);
}

Result<Batch> from_message(const v1::Batch& message) {
  Batch batch{.key = message.key()};
  if (message.has_tick()) batch.tick = message.tick();
  for (const v1::Command& entry : message.commands()) {
    Result<Command> command = from_message(entry);
    if (!command) {
      return located(fmt::format("commands[{}]", batch.commands.size()), command.error());
    }
    batch.commands.push_back(*std::move(command));
  }
  return batch;
}

bool parse_quietly(ByteView bytes, google::protobuf::MessageLite& message) {
  const google::protobuf::LogSilencer silence;
  return bytes.size() <= std::numeric_limits<int>::max() &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

}  // namespace posewire::wire
