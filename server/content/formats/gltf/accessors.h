#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "common/base/bytes.h"
#include "server/content/formats/draft.h"
#include "server/content/formats/json_reader.h"
#include "server/content/formats/key_budget.h"

namespace posewire::formats::gltf {

// Reads accessors as floats, and loads only the buffers that they need.
class Accessors {
 public:
  Accessors(Json root, std::optional<ByteView> binary_chunk, const ImportContext& context,
            KeyBudget& budget);

  // The numbers of the accessor that `index` refers to. Each element must have `width` of them:
  // 1 to 4, or 16.
  std::vector<float> read(const Json& index, std::size_t width);
  ByteView view_bytes(const Json& view);  // Decompressed.
  Bytes load(const Json& uri);

 private:
  struct Layout;

  void read_elements(const Json& source, const Layout& layout, std::span<float> out);
  void apply_sparse(const Json& sparse, const Layout& layout, std::span<float> out);
  ByteView stored_bytes(const Json& view);
  ByteView buffer_bytes(const Json& index);

  Json root_;
  std::optional<ByteView> binary_chunk_;
  const ImportContext& context_;
  KeyBudget& budget_;
  std::map<std::size_t, Bytes> buffers_;
  std::map<std::string, std::optional<Bytes>> decoded_;  // By their views' places.
  std::size_t loaded_bytes_ = 0;
};

// What an accessor's stored integers are divided by: 1 unless it is normalised.
float divisor_of(const Json& accessor);

}  // namespace posewire::formats::gltf
