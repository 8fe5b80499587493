#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

#include "server/content/formats/diagnostics.h"
#include "server/content/formats/text.h"

namespace posewire::formats {

// The encoding that an XML declaration at the start of the bytes names, or empty.
std::string declared_encoding(ByteView bytes);

// Well-formed XML with one root element, nested no deeper than limits::kNesting.
class XmlDocument {
 public:
  // Takes the result of decode_text. Fails with the line of the fault.
  explicit XmlDocument(std::string text);
  XmlDocument(const XmlDocument&) = delete;
  XmlDocument& operator=(const XmlDocument&) = delete;

  pugi::xml_node root() const { return document_.document_element(); }
  std::size_t size() const { return text_.size(); }
  Place place_of(pugi::xml_node node) const;
  std::size_t line_of(pugi::xml_node node) const;

 private:
  void check_structure() const;

  std::string text_;  // Parsed in place.
  LineIndex lines_;
  pugi::xml_document document_;
};

// These ignore letter case and an element's namespace prefix. What is absent is a null handle.
bool is_named(pugi::xml_node element, std::string_view name);
pugi::xml_node child_named(pugi::xml_node parent, std::string_view name);
pugi::xml_attribute attribute_named(pugi::xml_node element, std::string_view name);

// All of an element's own text, even where comments or CDATA sections split it.
std::string text_inside(pugi::xml_node element);

}  // namespace posewire::formats
