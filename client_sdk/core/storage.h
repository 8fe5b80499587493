#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <optional>

#include "common/base/bytes.h"
#include "common/protocol/records.h"

namespace posewire::sdk {

// All that a client asks of its platform's files.
class Storage {
 public:
  virtual ~Storage() = default;

  // Clips kept between runs. The cache is only a help: a clip that is missing, damaged or cannot be
  // kept means a download, never an error.
  virtual std::optional<Bytes> read_clip(const wire::Blob& blob) = 0;
  virtual void write_clip(const wire::Blob& blob, ByteView bytes) = 0;

  // Replaces a load's path with the file's data, since a server never opens a path for a client.
  virtual Status read_file_of(Load& load) = 0;
};

}  // namespace posewire::sdk
