// What the encoders and decoders of every kind of asset share.
#pragma once

#include <posewire/result.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "common/base/bytes.h"
#include "common/base/error.h"

namespace google::protobuf {
class MessageLite;
}

namespace posewire::wire {

inline constexpr std::uint32_t kAssetVersion = 1;
inline constexpr std::uint32_t kBundleWithGraphsVersion = 2;

// The most entries that a repeated message field may have.
struct ListLimit {
  int field = 0;
  std::string_view name;
  std::size_t most = 0;
};

Bytes serialize_asset(const google::protobuf::MessageLite& message);

// Counts the lists first, because protobuf would build a whole object for every two bytes of one.
Status parse_within(ByteView bytes, std::initializer_list<ListLimit> lists, std::string_view kind,
                    google::protobuf::MessageLite& message);

template <typename Message>
Status parse_asset(ByteView bytes, std::initializer_list<ListLimit> lists, std::string_view kind,
                   Message& message, std::uint32_t newest = kAssetVersion) {
  if (Status parsed = parse_within(bytes, lists, kind, message); !parsed) return parsed;
  if (message.version() == 0) return invalid("the data is cut short, or is not a {}", kind);
  if (message.version() > newest) {
    return invalid("the {} is in version {} of the format, and this build reads version {}", kind,
                   message.version(), newest);
  }
  return {};
}

}  // namespace posewire::wire
