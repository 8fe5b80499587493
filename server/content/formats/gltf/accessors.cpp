#include "server/content/formats/gltf/accessors.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "common/base/base64.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/files/files.h"
#include "server/content/formats/gltf/constants.h"
#include "server/content/formats/gltf/meshopt.h"
#include "server/content/formats/text.h"

namespace posewire::formats::gltf {
namespace {

struct ComponentType {
  std::size_t code = 0;
  std::size_t bytes = 0;
  float largest = 1;  // What stands for 1 when it is normalised.
  float (*load)(const std::uint8_t*) = nullptr;
};

template <typename Stored>
float load_as_float(const std::uint8_t* bytes) {
  Stored value{};
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<float>(value);
}

ComponentType component_type(const Json& owner) {
  static constexpr std::array<ComponentType, 6> kTypes{{
      {kInt8, 1, 127, load_as_float<std::int8_t>},
      {kUint8, 1, 255, load_as_float<std::uint8_t>},
      {kInt16, 2, 32767, load_as_float<std::int16_t>},
      {kUint16, 2, 65535, load_as_float<std::uint16_t>},
      {kUint32, 4, 0x1p32F, load_as_float<std::uint32_t>},
      {kFloat, 4, 1, load_as_float<float>},
  }};
  const Json code = owner["componentType"];
  const auto* const found = std::ranges::find(kTypes, code.count(), &ComponentType::code);
  if (found == kTypes.end()) fail(code.place(), "{} is not a component type", code.count());
  return *found;
}

Result<Bytes> decode_data_uri(std::string_view uri) {
  constexpr std::string_view kMark = ";base64,";
  const std::size_t data = uri.find(',') + 1;
  if (data < kMark.size() || !starts_with_word(uri.substr(data - kMark.size()), kMark)) {
    return invalid("the data URI is not in base64");
  }
  return decode_base64(uri.substr(data));
}

Result<Bytes> read_beside(const ImportContext& context, std::string_view uri,
                          std::size_t most_bytes) {
  if (!context.folder) {
    return make_error(ErrorCode::kForbidden,
                      "an uploaded asset cannot refer to a file; embed it, or send a GLB");
  }
  if (uri.find("://") != std::string_view::npos) return invalid("only relative paths are read");
  const Result<std::filesystem::path> file = context.find(percent_decoded(uri));
  if (!file) return file.error();
  return context.read(*file, most_bytes);
}

}  // namespace

struct Accessors::Layout {
  ComponentType type;
  std::size_t width = 1;
};

float divisor_of(const Json& accessor) {
  return accessor["normalized"].boolean_or(false) ? component_type(accessor).largest : 1;
}

Accessors::Accessors(Json root, std::optional<ByteView> binary_chunk, const ImportContext& context,
                     KeyBudget& budget)
    : root_(std::move(root)), binary_chunk_(binary_chunk), context_(context), budget_(budget) {}

std::vector<float> Accessors::read(const Json& index, std::size_t width) {
  static constexpr std::array<std::string_view, 4> kShapes{"SCALAR", "VEC2", "VEC3", "VEC4"};
  const std::string_view wanted = width == 16 ? "MAT4" : kShapes[width - 1];
  const Json accessor = root_["accessors"].item(index);
  if (const std::string_view shape = trim(accessor["type"].text()); !same_word(shape, wanted)) {
    fail(index.place(), "it needs a {} accessor, but {} is {}", wanted, accessor.place().text,
         quote(shape));
  }
  const Layout layout{component_type(accessor), width};
  const std::size_t count = accessor["count"].count();
  const Json view = accessor["bufferView"];
  // Loading the buffer is what earns the budget, and the view is what bounds the count.
  if (view && count > view_bytes(root_["bufferViews"].item(view)).size()) {
    fail(accessor.place(), "its {} elements pass the end of its buffer view", count);
  }
  budget_.spend(count, width * sizeof(float), accessor.place());
  std::vector<float> numbers(count * width);
  if (view) read_elements(accessor, layout, numbers);
  if (const Json sparse = accessor["sparse"]) apply_sparse(sparse, layout, numbers);

  if (const float divisor = divisor_of(accessor); divisor != 1) {
    for (float& number : numbers) number = std::max(number / divisor, -1.0F);
  }
  const auto bad = std::ranges::find_if_not(numbers, [](float number) { return in_range(number); });
  if (bad != numbers.end()) {
    fail(accessor.place(), "element {} holds {}, which is not finite or is out of range",
         static_cast<std::size_t>(bad - numbers.begin()) / width, *bad);
  }
  return numbers;
}

// `source` has a bufferView and a byteOffset: an accessor, or either half of a sparse one.
void Accessors::read_elements(const Json& source, const Layout& layout, std::span<float> out) {
  const Json view = root_["bufferViews"].item(source["bufferView"]);
  const ByteView bytes = view_bytes(view);
  const std::size_t element_bytes = layout.type.bytes * layout.width;
  std::size_t stride = view["byteStride"].count_or(0);
  if (stride == 0) stride = element_bytes;
  if (stride < element_bytes) {
    fail(view.place(), "its byteStride {} is less than an element's {} bytes", stride,
         element_bytes);
  }
  const std::size_t offset = source["byteOffset"].count_or(0);
  const std::size_t count = out.size() / layout.width;
  if (count > 0 && offset + (count - 1) * stride + element_bytes > bytes.size()) {
    fail(source.place(), "its {} elements pass the end of its buffer view", count);
  }
  for (std::size_t element = 0; element < count; ++element) {
    for (std::size_t part = 0; part < layout.width; ++part) {
      out[element * layout.width + part] =
          layout.type.load(&bytes[offset + element * stride + part * layout.type.bytes]);
    }
  }
}

void Accessors::apply_sparse(const Json& sparse, const Layout& layout, std::span<float> out) {
  const std::size_t elements = out.size() / layout.width;
  const std::size_t count = sparse["count"].count();
  if (count > elements) fail(sparse.place(), "it replaces {} elements of only {}", count, elements);
  std::vector<float> indices(count);
  std::vector<float> values(count * layout.width);
  read_elements(sparse["indices"], {component_type(sparse["indices"])}, indices);
  read_elements(sparse["values"], layout, values);
  // A float holds every index below this exactly.
  const float end = std::min(static_cast<float>(elements), 0x1p24F);
  for (std::size_t item = 0; item < count; ++item) {
    if (!(indices[item] >= 0 && indices[item] < end)) {
      fail(sparse.place(), "index {} is outside its {} elements", indices[item], elements);
    }
    std::ranges::copy(std::span(values).subspan(item * layout.width, layout.width),
                      &out[static_cast<std::size_t>(indices[item]) * layout.width]);
  }
}

// An uncompressed fallback is read only if it is needed, since it is often not shipped.
ByteView Accessors::view_bytes(const Json& view) {
  const Json meshopt = meshopt_of(view);
  if (!meshopt) return stored_bytes(view);
  auto known = decoded_.find(view.place().text);
  if (known == decoded_.end())
    known =
        decoded_.emplace(view.place().text, decode_meshopt(meshopt, stored_bytes(meshopt), budget_))
            .first;
  if (known->second) return *known->second;
  const Json fallback = root_["buffers"].item(view["buffer"]);
  if (!fallback["uri"] && (view["buffer"].count() != 0 || !binary_chunk_))
    fail(meshopt.place(),
         "it needs a newer meshopt decoder, and has no fallback; compress it as "
         "EXT_meshopt_compression");
  return stored_bytes(view);
}

ByteView Accessors::stored_bytes(const Json& view) {
  const ByteView buffer = buffer_bytes(view["buffer"]);
  const std::size_t offset = view["byteOffset"].count_or(0);
  const std::size_t length = view["byteLength"].count();
  if (offset + length > buffer.size()) {
    fail(view.place(), "it ends at byte {} of a buffer of {}; is the buffer cut off?",
         offset + length, buffer.size());
  }
  return buffer.subspan(offset, length);
}

ByteView Accessors::buffer_bytes(const Json& index) {
  const std::size_t number = index.index_into(root_["buffers"]);
  const Json uri = root_["buffers"].item(number)["uri"];
  if (!uri && binary_chunk_) return *binary_chunk_;
  auto found = buffers_.find(number);
  if (found == buffers_.end()) found = buffers_.emplace(number, load(uri)).first;
  return found->second;
}

Bytes Accessors::load(const Json& uri) {
  const std::string_view text = uri.text();
  if (starts_with_word(text, "data:")) return require(decode_data_uri(text), uri.place());
  Result<Bytes> bytes = read_beside(context_, text, limits::kFileBytes - loaded_bytes_);
  if (!bytes) fail(uri.place(), located(quote(text), bytes.error()));
  loaded_bytes_ += bytes->size();
  budget_.earn(bytes->size());
  return *std::move(bytes);
}

}  // namespace posewire::formats::gltf
