#pragma once

#include <optional>

#include "common/base/bytes.h"
#include "server/content/formats/json_reader.h"
#include "server/content/formats/key_budget.h"

namespace posewire::formats::gltf {

// A buffer view's EXT_meshopt_compression or KHR_meshopt_compression, which may be absent.
Json meshopt_of(const Json& view);

// Nothing if it uses a part of the format that is newer than the decoder.
std::optional<Bytes> decode_meshopt(const Json& meshopt, ByteView compressed, KeyBudget& budget);

}  // namespace posewire::formats::gltf
