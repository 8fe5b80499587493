#include "common/base/text.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

namespace posewire {
namespace {

std::size_t levenshtein(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < to.size(); ++i) {
      const std::size_t replace = diagonal + (letter == to[i] ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replace, row[i] + 1, row[i + 1] + 1});
    }
  }
  return row.back();
}

TEST(Utf8, RefusesOverlongFormsSurrogatesAndCutSequences) {
  for (const char* good : {"", "Zoë", "頭", "💃", "\xEF\xBF\xBF", "\xF4\x8F\xBF\xBF"}) {
    EXPECT_TRUE(is_utf8(good)) << good;
  }
  for (const char* bad : {"Ren\xE9", "\x80", "\xC0\xAF", "\xE0\x9F\xBF", "\xED\xA0\x80", "\xE9\xA0",
                          "\xF4\x90\x80\x80"}) {
    EXPECT_FALSE(is_utf8(bad)) << printable(bad);
  }
}

TEST(Utf8, PrintableEscapesOnlyControlsAndStrayBytes) {
  EXPECT_EQ(printable("Zoë\n\xE9 頭\x7F\u0085\u00A1\xE9\xA0"),
            R"(Zoë\x0a\xe9 頭\x7f\xc2\x85¡\xe9\xa0)");
}

TEST(UnknownName, SuggestsTheOneThatIsFewestEditsAway) {
  std::mt19937 random(1);
  const auto word = [&random](std::size_t length) {
    std::string letters(length, 'a');
    for (char& letter : letters) letter = static_cast<char>('a' + random() % 3);
    return letters;
  };
  for (std::size_t round = 0; round < 256; ++round) {
    const std::string name = word(1 + round % 64);
    std::vector<std::string> words(6);
    for (std::string& known : words) known = word(name.size() - random() % (name.size() + 1) / 4);
    const std::string nearest = std::ranges::min(words, {}, [&](const std::string& known) {
      return std::pair(levenshtein(name, known), known);
    });
    const std::vector<std::string_view> known(words.begin(), words.end());
    EXPECT_THAT(unknown_name("clip", name, known).message, testing::EndsWith("'" + nearest + "'?"));
  }
}

TEST(UnknownName, SuggestsNothingWhereThatWouldTakeLong) {
  const std::vector<std::string_view> few{"walk"};
  const std::vector<std::string_view> many(20'000, "walk");
  EXPECT_EQ(unknown_name("clip", "WLAK", few).message, "unknown clip 'WLAK'; did you mean 'walk'?");
  EXPECT_EQ(unknown_name("clip", "wlak", many).message, "unknown clip 'wlak'");
  EXPECT_THAT(unknown_name("clip", std::string(65, 'w'), few).message, testing::EndsWith("ww'"));
}

}  // namespace
}  // namespace posewire
