#include "server/content/formats/meshcraft/library.h"

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"
#include "common/files/files.h"

namespace posewire::formats::meshcraft {
namespace {

namespace fs = std::filesystem;

std::unique_ptr<XmlDocument> parse_included(ByteView bytes, std::string_view file,
                                            Warnings& warnings) {
  try {
    return std::make_unique<XmlDocument>(decode_text(bytes, warnings, declared_encoding(bytes)));
  } catch (const ImportFailure& failure) {
    fail({fmt::format("{}:{}", file, failure.place.text)}, failure.error);
  }
}

void warn_about_root(const Element& root, Warnings& warnings) {
  if (root.is("action")) return;  // It is checked with the other actions.
  root.warn_of_attributes_but({"version", "model", "unit", "coordinate_system", "rotation_units",
                               "euler_order", "default_camera"},
                              warnings);
  if (root.is("actions")) return;
  for (const Element& child : root.children()) {
    if (!child.is_any_of({"include", "metadata", "meta", "environment", "lights", "cameras",
                          "textures", "materials", "embeds", "scripts", "sounds", "music",
                          "triggers", "states", "definitions", "objects", "actions"})) {
      child.warn_unknown(warnings);
    }
  }
}

void warn_about_material(const Element& material, Warnings& warnings) {
  material.warn_of_attributes_but({"id", "roughness", "metallic", "alpha_mode", "alpha_cutoff",
                                   "double_sided", "normal_scale", "occlusion_strength"},
                                  warnings);
  for (const Element& child : material.children()) {
    if (!child.is_any_of({"base_color", "emissive_color"}) && !child.tag().ends_with("_texture")) {
      child.warn_unknown(warnings);
    }
  }
}

class LibraryReader {
 public:
  explicit LibraryReader(ImportContext& context) : context_(context) {}

  // `subfolder` is where the document lies, relative to the asset's folder.
  void merge(const Element& root, const fs::path& subfolder) {
    warn_about_root(root, context_.warnings);
    for (const Element& element : root.children()) {
      if (element.is("include")) include(element, subfolder);
    }
    for (const Element& material : root.section("materials")) {
      warn_about_material(material, context_.warnings);
      library_.materials[std::string(material.text("id"))] = read_material(material);
    }
    for (const Element& definition : root.section("definitions")) {
      library_.definitions[std::string(definition.text("id"))] =
          read_objects(definition.children(), context_.warnings);
    }
  }

  Library take() { return std::move(library_); }

 private:
  void include(const Element& element, const fs::path& subfolder) {
    const std::string name = (subfolder / element.text("file")).string();
    const Place place{fmt::format("{}: include {}", element.place().text, quote(name))};
    if (!context_.folder) {
      fail(place, {ErrorCode::kForbidden, "an uploaded asset cannot refer to a file"});
    }
    const fs::path file = require(context_.find(name), place);
    if (std::ranges::count(open_, file) > 0) fail(place, "the file includes itself");
    if (!merged_.insert(file).second) return;
    if (open_.size() == limits::kNesting) {
      fail_limit(place, "includes are nested over the limit of {}", limits::kNesting);
    }
    const Bytes bytes = require(context_.read(file, bytes_left_), place);
    bytes_left_ -= bytes.size();
    Warnings of_its_text;
    const std::unique_ptr<XmlDocument> xml = parse_included(bytes, name, of_its_text);
    for (const std::string& line : of_its_text.lines(name)) {
      context_.warnings.add(element.place(), "in {}", line);
    }
    open_.push_back(file);
    merge(Element(*xml, xml->root(), name), fs::path(name).lexically_normal().parent_path());
    open_.pop_back();
  }

  ImportContext& context_;
  Library library_;
  std::vector<fs::path> open_;
  std::set<fs::path> merged_;
  std::size_t bytes_left_ = limits::kFileBytes;
};

}  // namespace

Library read_library(const Element& root, ImportContext& context) {
  LibraryReader reader(context);
  reader.merge(root, {});
  return reader.take();
}

}  // namespace posewire::formats::meshcraft
