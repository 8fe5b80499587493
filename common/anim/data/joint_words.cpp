#include "common/anim/data/joint_words.h"

#include <algorithm>
#include <array>

namespace posewire::anim {
namespace {

constexpr bool is_capital(char letter) {
  return letter >= 'A' && letter <= 'Z';
}
constexpr bool is_small(char letter) {
  return letter >= 'a' && letter <= 'z';
}
constexpr bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool continues_word(std::string_view name, std::size_t at) {
  const char before = name[at - 1];
  if (is_digit(before)) return is_digit(name[at]);
  if (is_small(name[at])) return true;
  // In "IKFoot" the last capital starts a word.
  return is_capital(before) && is_capital(name[at]) &&
         (at + 1 == name.size() || !is_small(name[at + 1]));
}

}  // namespace

std::string_view without_namespace(std::string_view name) {
  name.remove_prefix(name.find_last_of(":|") + 1);
  // Some tools drop the colon from Mixamo's.
  constexpr std::string_view kMixamo = "mixamorig";
  if (!name.starts_with(kMixamo)) return name;
  const std::size_t start = name.find_first_not_of("0123456789_", kMixamo.size());
  return start == std::string_view::npos ? name : name.substr(start);
}

std::vector<std::string_view> split_words(std::string_view name) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0, end = 1; start < name.size(); start = end++) {
    if (!is_capital(name[start]) && !is_small(name[start]) && !is_digit(name[start])) continue;
    while (end < name.size() && continues_word(name, end)) ++end;
    words.push_back(name.substr(start, end - start));
  }
  return words;
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words;
  for (const std::string_view word : split_words(without_namespace(name))) {
    for (char& letter : words.emplace_back(word)) {
      if (is_capital(letter)) letter = static_cast<char>(letter - 'A' + 'a');
    }
  }
  return words;
}

bool is_control_name(std::string_view name) {
  constexpr auto kSigns = std::to_array<std::string_view>(
      {"control", "ctl", "ctrl", "effector", "fk", "ik", "mch", "pole", "target"});
  return std::ranges::any_of(words_of(name), [&](const std::string& word) {
    return std::ranges::binary_search(kSigns, word);
  });
}

bool is_made_up_name(std::string_view name) {
  return name.starts_with('#') && name.find_first_not_of("#0123456789") == std::string_view::npos;
}

}  // namespace posewire::anim
