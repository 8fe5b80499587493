#include "server/content/formats/meshcraft/conventions.h"

#include <algorithm>
#include <string>

#include "common/base/text.h"

namespace posewire::formats::meshcraft {
namespace {

// The index of the attribute's word, which may lack or add a plural "s". Absent is the first.
std::size_t choice(const Element& root, std::string_view attribute,
                   std::initializer_list<std::string_view> words) {
  if (!root.has(attribute)) return 0;
  const std::string written(root.text(attribute));
  std::string listed;
  for (const std::string_view& word : words) {
    if (same_word(written, word) || same_word(written + "s", word) ||
        same_word(written, std::string(word) + "s")) {
      return static_cast<std::size_t>(&word - words.begin());
    }
    listed.append(listed.empty() ? "" : ", ").append(word);
  }
  fail(root.place(), "{}: {} is not one of {}", attribute, quote(written), listed);
}

}  // namespace

Conventions read_conventions(const Element& root, Warnings& warnings) {
  constexpr std::array<float, 3> kMetres{1, 0.01F, 0.0254F};
  Conventions conventions{.metres = kMetres[choice(root, "unit", {"meter", "centimeter", "inch"})]};
  if (choice(root, "rotation_units", {"degrees", "radians"}) == 1) conventions.radians = 1;
  if (choice(root, "coordinate_system", {"right_handed_y_up", "right_handed_z_up"}) == 1) {
    conventions.to_y_up = glm::angleAxis(-glm::half_pi<float>(), glm::vec3(1, 0, 0));
  }
  if (!root.has("euler_order")) return conventions;
  const std::string_view written = root.text("euler_order");
  std::string letters = "XYZ";
  do {
    if (!same_word(written, letters)) continue;
    // The first letter acts first, so it is the last of the matrix product.
    std::ranges::transform(letters, conventions.order.rbegin(),
                           [](char letter) { return static_cast<std::uint8_t>(letter - 'X'); });
    return conventions;
  } while (std::ranges::next_permutation(letters).found);
  warnings.add(root.place(), "the unknown euler_order {} is read as XYZ", quote(written));
  return conventions;
}

}  // namespace posewire::formats::meshcraft
