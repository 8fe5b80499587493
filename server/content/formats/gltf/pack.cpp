#include "server/content/formats/gltf/pack.h"

#include <nlohmann/json.hpp>

#include "common/base/limits.h"
#include "server/content/formats/gltf/constants.h"

namespace posewire::formats::gltf {
namespace {

constexpr std::string_view kDraco = "KHR_draco_mesh_compression";

// Buffer views, and the one buffer that holds them.
struct PackedViews {
  nlohmann::json views = nlohmann::json::array();
  Bytes buffer;

  std::size_t add(ByteView bytes, const Place& place) {
    // Views may overlap, so a small file could ask for its buffer any number of times.
    if (buffer.size() + bytes.size() > limits::kFileBytes)
      fail_limit(place, "the meshes and images are over the limit of {} bytes", limits::kFileBytes);
    views.push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes.size()}});
    append_aligned(buffer, bytes, 0);
    return views.size() - 1;
  }
};

// By the signatures of PNG, JPEG, WebP and AVIF. A model could otherwise name any file beside it,
// such as a key, and so have it served.
bool is_image(ByteView bytes) {
  const std::string_view start = text_of(bytes);
  return start.starts_with("\x89PNG") || start.starts_with("\xFF\xD8\xFF") ||
         start.starts_with("RIFF") || (start.size() > 8 && start.substr(4, 4) == "ftyp");
}

// One that cannot be read keeps its index, and has no content.
nlohmann::json pack_image(const Json& image, Accessors& accessors, PackedViews& packed,
                          Warnings& warnings) {
  try {
    const Json uri = image["uri"];
    if (!uri) return {{"bufferView", image["bufferView"].count()}};
    const auto bytes = accessors.load(uri);
    if (!is_image(bytes)) fail(uri.place(), "it is not a PNG, JPEG, WebP or AVIF image");
    return {{"bufferView", packed.add(bytes, image.place())}};
  } catch (const ImportFailure& failure) {
    warnings.add(failure.place, "{}; it is drawn without this image", failure.error.message);
    return nlohmann::json::object();
  }
}

// No renderer need refuse the rest for an extension that it lacks.
void drop_requirements(const Json& required, nlohmann::json& document) {
  for (std::size_t index = 0; index < required.size(); ++index) {
    if (required.item(index).text() == kDraco)
      fail(required.place(), "meshes that need Draco cannot be read");
  }
  document.erase("extensionsRequired");
  // Where Draco is optional the plain meshes are there too, but a loader that sees its name wants
  // it.
  if (const auto used = document.find("extensionsUsed"); used != document.end() && used->is_array())
    std::erase(used->get_ref<nlohmann::json::array_t&>(), std::string(kDraco));
}

}  // namespace

void append_aligned(Bytes& out, ByteView bytes, std::uint8_t padding) {
  out.insert(out.end(), bytes.begin(), bytes.end());
  out.resize((out.size() + 3) / 4 * 4, padding);
}

Bytes join_glb(std::string_view json, ByteView binary) {
  Bytes glb;
  const auto append_words = [&glb](std::initializer_list<std::size_t> words) {
    for (const std::size_t word : words) {
      for (unsigned shift = 0; shift < 32; shift += 8)
        glb.push_back(static_cast<std::uint8_t>(word >> shift));
    }
  };
  const std::size_t json_bytes = (json.size() + 3) / 4 * 4;
  const std::size_t total = 20 + json_bytes + (binary.empty() ? 0 : 8 + binary.size());
  append_words({kGlbMagic, 2, total, json_bytes, kJsonChunk});
  append_aligned(glb, bytes_of(json), ' ');
  if (binary.empty()) return glb;
  append_words({binary.size(), kBinaryChunk});
  append_aligned(glb, binary, 0);
  return glb;
}

Bytes pack(std::string_view text, const Json& root, Accessors& accessors, Warnings& warnings) {
  nlohmann::json document = nlohmann::json::parse(text, nullptr, false);
  if (!document.is_object()) fail({}, "it is not a JSON object");
  drop_requirements(root["extensionsRequired"], document);

  PackedViews packed;
  const Json views = root["bufferViews"];
  for (std::size_t index = 0; index < views.size(); ++index) {
    const Json view = views.item(index);
    packed.add(accessors.view_bytes(view), view.place());
    if (view["byteStride"]) packed.views.back()["byteStride"] = view["byteStride"].count();
  }
  const Json images = root["images"];
  document["images"] = nlohmann::json::array();
  for (std::size_t index = 0; index < images.size(); ++index)
    document["images"].push_back(pack_image(images.item(index), accessors, packed, warnings));

  document["bufferViews"] = std::move(packed.views);
  document["buffers"] = nlohmann::json::array({{{"byteLength", packed.buffer.size()}}});
  return join_glb(document.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
                  packed.buffer);
}

}  // namespace posewire::formats::gltf
