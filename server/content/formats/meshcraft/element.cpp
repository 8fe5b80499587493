#include "server/content/formats/meshcraft/element.h"

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "server/content/formats/numbers.h"

namespace posewire::formats::meshcraft {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [word](std::string_view one) { return same_word(word, one); });
}

Result<std::vector<float>> parse_list(std::string_view text,
                                      std::initializer_list<std::size_t> counts) {
  std::vector<float> numbers;
  bool bare_comma = false;
  bool bare_space = false;
  const std::string plain = with_plain_spaces(text);
  for (std::string_view rest = trim(plain); !rest.empty();) {
    const std::size_t end = std::min(rest.find_first_of(", \t\n"), rest.size());
    const Result<float> number = parse_float(rest.substr(0, end));
    if (!number) return number.error();
    numbers.push_back(*number);
    const std::string_view gap = rest.substr(end);
    rest = trim(gap);
    if (rest.starts_with(',')) {
      rest = trim(rest.substr(1));
      bare_comma |= rest.size() + 1 == gap.size();
    } else {
      bare_space |= !rest.empty();
    }
  }
  const bool counted = std::ranges::count(counts, numbers.size()) > 0;
  if (bare_comma && (bare_space || !counted)) {
    return invalid("{} seems to have a decimal comma; write decimals with a point", quote(text));
  }
  if (counted) return numbers;
  std::string wanted;
  for (const std::size_t count : counts)
    wanted += fmt::format("{}{}", wanted.empty() ? "" : " or ", count);
  return invalid("{} has {} numbers, not {}", quote(text), numbers.size(), wanted);
}

}  // namespace

template <typename T>
T Element::checked(Result<T> result, std::string_view what) const {
  if (!result) fail(place(), located(what, result.error()));
  return *std::move(result);
}

bool Element::is_any_of(std::initializer_list<std::string_view> tags) const {
  return std::ranges::any_of(tags, [this](std::string_view one) { return is(one); });
}

Place Element::place() const {
  Place line = xml_->place_of(node_);
  return file_.empty() ? line : Place{fmt::format("{}:{}", file_, line.text)};
}

std::vector<Element> Element::children() const {
  std::vector<Element> elements;
  for (const pugi::xml_node node : node_.children()) {
    if (node.type() == pugi::node_element) elements.emplace_back(*xml_, node, file_);
  }
  return elements;
}

std::vector<Element> Element::section(std::string_view tag) const {
  std::vector<Element> elements;
  for (const Element& holder : children()) {
    if (holder.is(tag)) std::ranges::copy(holder.children(), std::back_inserter(elements));
  }
  return elements;
}

std::string_view Element::text(std::string_view attribute) const {
  return trim(attribute_named(node_, attribute).value());
}

bool Element::flag(std::string_view attribute, bool absent) const {
  if (!has(attribute)) return absent;
  const std::string_view word = text(attribute);
  if (is_one_of(word, {"true", "1", "yes"})) return true;
  if (is_one_of(word, {"false", "0", "no"})) return false;
  fail(place(), "{}: {} is not true or false", attribute, quote(word));
}

float Element::number(std::string_view attribute, float absent) const {
  return static_cast<float>(exact_number(attribute, absent));
}

double Element::exact_number(std::string_view attribute, double absent) const {
  if (!has(attribute)) return absent;
  return checked(parse_in_range(with_plain_spaces(text(attribute))), attribute);
}

glm::vec3 Element::vector(std::string_view attribute, glm::vec3 absent) const {
  const std::vector<float> xyz = numbers(attribute, {3});
  return xyz.empty() ? absent : glm::vec3(xyz[0], xyz[1], xyz[2]);
}

std::vector<float> Element::numbers(std::string_view attribute,
                                    std::initializer_list<std::size_t> counts) const {
  return has(attribute) ? checked(parse_list(text(attribute), counts), attribute)
                        : std::vector<float>();
}

std::vector<float> Element::numbers_inside(std::initializer_list<std::size_t> counts) const {
  return *this ? checked(parse_list(text_inside(node_), counts), tag()) : std::vector<float>();
}

void Element::warn_of_attributes_but(std::initializer_list<std::string_view> known,
                                     Warnings& warnings) const {
  for (const pugi::xml_attribute attribute : node_.attributes()) {
    const std::string_view name = attribute.name();
    const bool is_foreign = name.starts_with("xml") || name.find(':') != std::string_view::npos;
    if (is_foreign || is_one_of(name, known)) continue;
    warnings.add(place(), "the unknown attribute {} of {} is ignored", quote(name), quote(tag()));
  }
}

void Element::warn_unknown(Warnings& warnings) const {
  warnings.add(place(), "the unknown element {} is skipped", quote(tag()));
}

}  // namespace posewire::formats::meshcraft
