#include "server/content/formats/gltf/meshopt.h"

#include <meshoptimizer.h>

namespace posewire::formats::gltf {
namespace {

// The decoder asserts these, so they are checked first.
bool is_decodable(std::string_view mode, std::string_view filter, std::size_t stride,
                  std::size_t count) {
  if (mode == "INDICES" || mode == "TRIANGLES")
    return filter == "NONE" && (stride == 2 || stride == 4) &&
           (mode == "INDICES" || count % 3 == 0);
  if (mode != "ATTRIBUTES" || stride == 0 || stride > 256 || stride % 4 != 0) return false;
  return (filter != "OCTAHEDRAL" || stride <= 8) && (filter != "QUATERNION" || stride == 8);
}

}  // namespace

Json meshopt_of(const Json& view) {
  const Json first = view["extensions"]["EXT_meshopt_compression"];
  return first ? first : view["extensions"]["KHR_meshopt_compression"];
}

std::optional<Bytes> decode_meshopt(const Json& meshopt, ByteView compressed, KeyBudget& budget) {
  const std::size_t count = meshopt["count"].count();
  const std::size_t stride = meshopt["byteStride"].count();
  const std::string_view mode = meshopt["mode"].text();
  const std::string_view filter = meshopt["filter"].text_or("NONE");
  if (!is_decodable(mode, filter, stride, count))
    fail(meshopt.place(), "mode {} with filter {} cannot have {} elements of {} bytes", quote(mode),
         quote(filter), count, stride);
  budget.spend(count, stride, meshopt.place());

  Bytes bytes(count * stride);
  if (bytes.empty()) return bytes;
  using Decode = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);
  Decode decode = meshopt_decodeVertexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  const int outcome = decode(bytes.data(), count, stride, compressed.data(), compressed.size());
  constexpr int kUnknownVersion = -1;
  if (outcome == kUnknownVersion) return std::nullopt;
  if (outcome != 0) fail(meshopt.place(), "the compressed data is damaged or cut off");
  if (filter == "OCTAHEDRAL") {
    meshopt_decodeFilterOct(bytes.data(), count, stride);
  } else if (filter == "QUATERNION") {
    meshopt_decodeFilterQuat(bytes.data(), count, stride);
  } else if (filter == "EXPONENTIAL") {
    meshopt_decodeFilterExp(bytes.data(), count, stride);
  } else if (filter != "NONE") {
    return std::nullopt;
  }
  return bytes;
}

}  // namespace posewire::formats::gltf
