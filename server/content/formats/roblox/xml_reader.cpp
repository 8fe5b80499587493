#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/base/base64.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/numbers.h"
#include "server/content/formats/roblox/readers.h"
#include "server/content/formats/text.h"
#include "server/content/formats/xml.h"

namespace posewire::formats::roblox {
namespace {

template <typename T>
Result<Value> as_value(Result<T> result) {
  if (!result) return result.error();
  return Value(*std::move(result));
}

Result<Value> read_bool(pugi::xml_node element) {
  const std::string text = text_inside(element);
  if (same_word(trim(text), "true")) return Value(true);
  if (same_word(trim(text), "false")) return Value(false);
  return invalid("{} is not true or false", quote(text));
}

Result<Value> read_number(pugi::xml_node element) {
  const std::string text = text_inside(element);
  if (same_word(trim(text), "INF") || same_word(trim(text), "+INF")) {
    return Value(std::numeric_limits<double>::infinity());
  }
  return as_value(parse_number(text));
}

Result<Value> read_text(pugi::xml_node element) {
  return Value(text_inside(element));
}

Result<Value> from_base64(std::string_view text) {
  const Result<Bytes> bytes = decode_base64(text);
  if (!bytes) return bytes.error();
  return Value(std::string(text_of(*bytes)));
}

Result<Value> read_base64(pugi::xml_node element) {
  return from_base64(text_inside(element));
}

// The first `Count` components of a CFrame, of which a Vector3 has three.
template <std::size_t Count>
Result<std::array<float, Count>> read_components(pugi::xml_node element) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"X", "Y", "Z", "R00", "R01", "R02", "R10", "R11", "R12", "R20", "R21", "R22"});
  std::array<float, Count> components{};
  for (std::size_t index = 0; index < Count; ++index) {
    const Result<float> number = parse_float(text_inside(child_named(element, kNames[index])));
    if (!number) return located(kNames[index], number.error());
    components[index] = *number;
  }
  return components;
}

Result<Value> read_vector(pugi::xml_node element) {
  const auto read = read_components<3>(element);
  if (!read) return read.error();
  return Value(glm::vec3((*read)[0], (*read)[1], (*read)[2]));
}

Result<Value> read_cframe(pugi::xml_node element) {
  const auto read = read_components<12>(element);
  if (!read) return read.error();
  return as_value(make_cframe({(*read)[0], (*read)[1], (*read)[2]}, std::span(*read).last<9>()));
}

Result<Value> read_packed_color(pugi::xml_node element) {
  const Result<std::int64_t> packed = parse_integer(text_inside(element));
  if (!packed) return packed.error();
  return Value(glm::vec3(*packed >> 16 & 0xFF, *packed >> 8 & 0xFF, *packed & 0xFF) / 255.0F);
}

Result<Value> read_value(pugi::xml_node element) {
  using Reader = Result<Value> (*)(pugi::xml_node);
  static constexpr auto kReaders = std::to_array<std::pair<std::string_view, Reader>>({
      {"string", read_text},
      {"token", read_number},
      {"float", read_number},
      {"CoordinateFrame", read_cframe},
      {"bool", read_bool},
      {"double", read_number},
      {"int", read_number},
      {"int64", read_number},
      {"Vector3", read_vector},
      {"Color3uint8", read_packed_color},
      {"ProtectedString", read_text},
      {"BinaryString", read_base64},
  });
  for (const auto& [tag, reader] : kReaders) {
    if (is_named(element, tag)) return reader(element);
  }
  return invalid("its type {} is unknown", quote(element.name()));
}

std::string_view attribute(pugi::xml_node element, std::string_view name) {
  return trim(attribute_named(element, name).value());
}

class XmlReader {
 public:
  XmlReader(const XmlDocument& xml, Warnings& warnings) : xml_(xml), warnings_(warnings) {}

  Tree read() && {
    for (const pugi::xml_node entry : child_named(xml_.root(), "SharedStrings").children()) {
      shared_strings_.emplace(attribute(entry, "md5"), text_inside(entry));
    }
    read_items(xml_.root(), Id::kNone);
    for (const auto& [owner, property, referent] : references_) {
      const auto target = referents_.find(trim(referent));
      tree_[owner].set(*property, Value(target == referents_.end() ? Id::kNone : target->second));
    }
    return std::move(tree_);
  }

 private:
  struct Reference {
    Id owner;
    const Property* property;
    std::string referent;
  };

  // XmlDocument has bounded the depth.
  void read_items(pugi::xml_node container, Id parent) {
    for (const pugi::xml_node item : container.children()) {
      if (!is_named(item, "Item")) continue;
      const Id id = tree_.add(find_class(attribute(item, "class")), xml_.line_of(item));
      tree_.attach(id, parent);
      if (const auto referent = attribute(item, "referent"); !referent.empty()) {
        referents_.emplace(referent, id);
      }
      for (const pugi::xml_node element : child_named(item, "Properties").children()) {
        if (element.type() == pugi::node_element) read_property(element, id);
      }
      read_items(item, id);
    }
  }

  void read_property(pugi::xml_node element, Id owner) {
    Instance& instance = tree_[owner];
    const std::size_t line = xml_.line_of(element);
    const Property* property =
        find_property(instance.type(), attribute(element, "name"), Place::line(line), warnings_);
    if (property == nullptr) return;
    if (is_named(element, "Ref")) {
      references_.push_back({owner, property, text_inside(element)});  // It may point forwards.
    } else if (is_named(element, "SharedString")) {
      instance.set(*property, read_shared_string(element), line);
    } else {
      instance.set(*property, read_value(element), line);
    }
  }

  Result<Value> read_shared_string(pugi::xml_node element) {
    const std::string key = text_inside(element);
    const auto entry = shared_strings_.find(trim(key));
    if (entry == shared_strings_.end()) return invalid("no shared string is {}", quote(key));
    shared_bytes_ += entry->second.size();
    if (shared_bytes_ > limits::kFileBytes) {
      fail_limit(xml_.place_of(element), "shared strings expand over the limit of {} bytes",
                 limits::kFileBytes);
    }
    return from_base64(entry->second);
  }

  const XmlDocument& xml_;
  Warnings& warnings_;
  Tree tree_;
  std::unordered_map<std::string_view, Id> referents_;
  std::vector<Reference> references_;
  std::unordered_map<std::string_view, std::string> shared_strings_;
  std::size_t shared_bytes_ = 0;
};

}  // namespace

Tree read_xml_tree(const XmlDocument& xml, Warnings& warnings) {
  return XmlReader(xml, warnings).read();
}

}  // namespace posewire::formats::roblox
