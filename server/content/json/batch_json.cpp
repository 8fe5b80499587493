#include "server/content/json/batch_json.h"

#include <posewire/v1/commands.pb.h>

#include "common/base/error.h"
#include "common/commands/commands.h"
#include "server/content/json/proto_json.h"

namespace posewire::json {

Result<Batch> parse_batch(ByteView json) {
  const Result<std::string> binary = to_binary("Batch", json);
  if (!binary) return binary.error();
  v1::Batch message;
  if (!wire::parse_quietly(bytes_of(*binary), message)) return invalid("a string is not UTF-8");
  return wire::from_message(message);
}

Result<std::string> to_json(const Batch& batch) {
  v1::Batch message;
  wire::to_message(batch, message);
  if (batch.commands.empty()) return std::string(R"({"commands":[]})");  // Protobuf leaves it out.
  return from_binary("Batch", message.SerializeAsString());
}

}  // namespace posewire::json
