#include "server/retarget/joint_names.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/anim/data/joint_words.h"

namespace posewire::retarget {
namespace {

bool is_tool_mark(std::string_view word) {
  constexpr auto kMarks = std::to_array<std::string_view>(
      {"armature", "b", "base", "bip", "biped", "bn", "bone", "c", "cc", "character", "def", "f",
       "j", "jnt", "joint", "org", "skeleton", "valve"});
  return std::ranges::binary_search(kMarks, word);
}

// Skeletons from Acclaim files run the side into the name, as in "lfemur".
bool is_acclaim_name(std::string_view word) {
  constexpr auto kStems =
      std::to_array<std::string_view>({"clavicle", "femur", "foot", "hand", "hipjoint", "humerus",
                                       "radius", "tibia", "toes", "wrist"});
  return (word.starts_with('l') || word.starts_with('r')) &&
         std::ranges::binary_search(kStems, word.substr(1));
}

}  // namespace

JointName::JointName(std::string_view name) : is_control(anim::is_control_name(name)) {
  for (const std::string& word : anim::words_of(name)) {
    is_deforming = is_deforming || word == "def";
    if (word == "l" || word == "left" || word == "r" || word == "right" || is_acclaim_name(word)) {
      side = word[0] == 'l' ? Side::kLeft : Side::kRight;
      if (is_acclaim_name(word)) stem += word.substr(1);
    } else if (word.starts_with("left") || word.starts_with("right")) {
      side = word[0] == 'l' ? Side::kLeft : Side::kRight;
      stem += word.substr(word.find('t') + 1);
    } else if (word[0] <= '9') {
      number = word;
    } else if (!is_tool_mark(word)) {
      stem += word;
    }
  }
}

std::string mirrored_name(std::string_view name) {
  constexpr auto kPairs = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"l", "r"}, {"L", "R"}, {"left", "right"}, {"Left", "Right"}, {"LEFT", "RIGHT"}});
  std::string mirrored;
  std::size_t copied = 0;
  for (std::string_view word : anim::split_words(name)) {
    if (is_acclaim_name(word)) word = word.substr(0, 1);
    for (const auto& [left, right] : kPairs) {
      if (word != left && word != right) continue;
      const auto start = static_cast<std::size_t>(word.data() - name.data());
      mirrored.append(name.substr(copied, start - copied)).append(word == left ? right : left);
      copied = start + word.size();
    }
  }
  return mirrored.append(name.substr(copied));
}

}  // namespace posewire::retarget
