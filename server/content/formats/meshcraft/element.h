#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "common/base/math.h"
#include "server/content/formats/xml.h"

namespace posewire::formats::meshcraft {

// An XML element that may be absent. A missing attribute takes the default; a bad one fails.
class Element {
 public:
  // `file` is the name of an included file, for messages. It and `xml` must outlive the element.
  Element(const XmlDocument& xml, pugi::xml_node node, std::string_view file = {})
      : xml_(&xml), node_(node), file_(file) {}

  explicit operator bool() const { return !node_.empty(); }
  bool is(std::string_view tag) const { return is_named(node_, tag); }
  bool is_any_of(std::initializer_list<std::string_view> tags) const;
  std::string_view tag() const { return node_.name(); }
  Place place() const;

  Element child(std::string_view tag) const { return {*xml_, child_named(node_, tag), file_}; }
  std::vector<Element> children() const;
  // The children of every child with this tag, as in all the <action>s of all the <actions>.
  std::vector<Element> section(std::string_view tag) const;

  bool has(std::string_view attribute) const { return !attribute_named(node_, attribute).empty(); }
  std::string_view text(std::string_view attribute) const;  // Trimmed.
  bool flag(std::string_view attribute, bool absent) const;
  float number(std::string_view attribute, float absent) const;
  double exact_number(std::string_view attribute, double absent) const;
  glm::vec3 vector(std::string_view attribute, glm::vec3 absent) const;
  // One of the allowed `counts` of numbers, between spaces or commas. Empty if absent.
  std::vector<float> numbers(std::string_view attribute,
                             std::initializer_list<std::size_t> counts) const;
  std::vector<float> numbers_inside(std::initializer_list<std::size_t> counts) const;

  void warn_of_attributes_but(std::initializer_list<std::string_view> known,
                              Warnings& warnings) const;
  void warn_unknown(Warnings& warnings) const;

 private:
  template <typename T>
  T checked(Result<T> result, std::string_view what) const;

  const XmlDocument* xml_;
  pugi::xml_node node_;
  std::string_view file_;
};

}  // namespace posewire::formats::meshcraft
