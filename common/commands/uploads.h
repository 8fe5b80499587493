// A file is too large for a request, so a controller's SDK sends it afterwards on a stream of its
// own. These say which commands that concerns, for both ends.
#pragma once

#include <posewire/commands.h>

#include <string_view>
#include <utility>

#include "common/base/bytes.h"

namespace posewire {

// A solid with no file is a removal, so this path stands for its upload. The SDK sends no other.
inline constexpr std::string_view kUploadedPath = "upload:";

inline bool may_have_file(const Command& command) {
  const auto* solid = std::get_if<SetSolid>(&command);
  return solid != nullptr ? !solid->path.empty() || !solid->data.empty()
                          : std::holds_alternative<Load>(command);
}

// Empty if the command has no data.
inline Bytes take_upload(Command& command) {
  if (auto* load = std::get_if<Load>(&command)) return std::exchange(load->data, {});
  auto* solid = std::get_if<SetSolid>(&command);
  if (solid == nullptr || solid->data.empty()) return {};
  solid->path = kUploadedPath;
  return std::exchange(solid->data, {});
}

inline bool awaits_upload(const Command& command) {
  if (const auto* load = std::get_if<Load>(&command))
    return load->path.empty() && load->data.empty();
  const auto* solid = std::get_if<SetSolid>(&command);
  return solid != nullptr && solid->path == kUploadedPath;
}

// The command must await one.
inline void give_upload(Command& command, ByteView upload) {
  if (auto* solid = std::get_if<SetSolid>(&command)) {
    solid->path.clear();
    solid->data.assign(upload.begin(), upload.end());
  } else {
    std::get<Load>(command).data.assign(upload.begin(), upload.end());
  }
}

}  // namespace posewire
