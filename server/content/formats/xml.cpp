#include "server/content/formats/xml.h"

#include <algorithm>
#include <utility>

#include "common/base/limits.h"
#include "common/base/text.h"

namespace posewire::formats {
namespace {

struct TooDeepFinder : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    if (node.type() == pugi::node_element && std::cmp_greater_equal(depth(), limits::kNesting)) {
      found = node;
    }
    return found.empty();
  }
  pugi::xml_node found;
};

}  // namespace

std::string declared_encoding(ByteView bytes) {
  constexpr std::size_t kLongestDeclaration = 1024;
  const std::string_view start = text_of(bytes).substr(0, kLongestDeclaration);
  const std::size_t end = start.find("?>");
  if (end == std::string_view::npos) return {};
  pugi::xml_document prolog;
  prolog.load_buffer(start.data(), end + 2, pugi::parse_declaration | pugi::parse_fragment,
                     pugi::encoding_utf8);
  const pugi::xml_node first = prolog.first_child();
  return first.type() == pugi::node_declaration ? attribute_named(first, "encoding").value() : "";
}

XmlDocument::XmlDocument(std::string text) : text_(std::move(text)), lines_(text_) {
  // pugixml's own decoding knows no legacy encoding but Latin-1, and its offsets would then count
  // in a text that it does not show, so that faults could not be given a line.
  const std::size_t length = text_.find_last_not_of(" \t\n") + 1;
  const pugi::xml_parse_result parsed = document_.load_buffer_inplace(
      text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    const auto offset = static_cast<std::size_t>(parsed.offset);
    if (offset + 1 >= length) {
      fail(lines_.place_at(offset), "the XML ends before its elements close; is it cut off?");
    }
    fail(lines_.place_at(offset), "malformed XML: {}", parsed.description());
  }
  check_structure();
}

void XmlDocument::check_structure() const {
  for (pugi::xml_node next = root().next_sibling(); next; next = next.next_sibling()) {
    if (next.type() == pugi::node_element) {
      fail(place_of(next), "a second root element, {}, follows the first", quote(next.name()));
    }
  }
  TooDeepFinder finder;
  if (!document_.root().traverse(finder)) {
    fail_limit(place_of(finder.found), "elements are nested over the limit of {}",
               limits::kNesting);
  }
}

Place XmlDocument::place_of(pugi::xml_node node) const {
  const std::ptrdiff_t offset = node.offset_debug();
  return offset < 0 ? Place() : lines_.place_at(static_cast<std::size_t>(offset));
}

std::size_t XmlDocument::line_of(pugi::xml_node node) const {
  return lines_.line_at(static_cast<std::size_t>(node.offset_debug()));
}

bool is_named(pugi::xml_node element, std::string_view name) {
  const std::string_view written = element.name();
  return same_word(written.substr(written.find(':') + 1), name);
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node child) { return is_named(child, name); });
}

pugi::xml_attribute attribute_named(pugi::xml_node element, std::string_view name) {
  return element.find_attribute(
      [name](pugi::xml_attribute attribute) { return same_word(attribute.name(), name); });
}

std::string text_inside(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node child : element.children()) text += child.value();
  return text;
}

}  // namespace posewire::formats
