// Saved state keeps whatever any command does. The first test compares a restored room with the
// original, as observe() sees them. The second shows that this can fail for each field, since
// observe() sees a difference when the field is left out.
#include <gtest/gtest.h>

#include <set>
#include <utility>

#include "common/commands/check_command.h"
#include "server/content/json/batch_json.h"
#include "server/content/packs.h"
#include "server/room/saved_state.h"
#include "tests/commands/examples.h"
#include "tests/commands/fields.h"
#include "tests/support/random_commands.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

struct Scene {
  explicit Scene(const std::vector<Command>& commands = example_scene()) {
    EXPECT_TRUE(succeeds(room.load(test_pack())));
    for (const Command& command : commands) EXPECT_TRUE(succeeds(content::apply(room, command)));
  }

  room::Room room{{.tick_rate = 20}};
};

bool lasts(const std::string& path) {
  const std::set<std::string> exempt = without_lasting_effect();
  return !exempt.contains(path) && !exempt.contains(path.substr(0, path.find('.')));
}

TEST(EveryCommand, DoesTheSameToARoomThatIsSavedAndRestored) {
  for (const auto& [command, saved_after] : examples()) {
    if (!lasts(std::string(name_of(command)))) continue;
    SCOPED_TRACE(testing::Message() << name_of(command) << " " << to_text(command).substr(0, 300));
    Scene original;
    ASSERT_TRUE(succeeds(content::apply(original.room, command)));
    run_for(original.room, saved_after);
    const std::string file = *json::to_json({room::saved_state(original.room)});
    Scene restored(json::parse_batch(bytes_of(file))->commands);
    EXPECT_EQ(observe(restored.room), observe(original.room));
  }
}

// What follows from the command, or from none.
std::string sequel(const Command* command, double wait) {
  Scene scene;
  if (command != nullptr && !content::apply(scene.room, *command)) return "refused";
  run_for(scene.room, wait);
  return observe(scene.room);
}

// Visits the command with each of its fields in turn put back to its default.
template <typename Struct, typename Visit>
void leave_out_each(Struct& value, const std::string& path, const Visit& visit) {
  const Struct defaults;
  Description<Struct>::for_each_field(value, [&](std::string_view name, auto& field, auto) {
    const std::string place = fmt::format("{}.{}", path, name);
    Description<Struct>::for_each_field(defaults, [&](std::string_view other, auto& initial, auto) {
      if constexpr (std::is_same_v<decltype(std::as_const(field)), decltype(initial)>) {
        if (other != name || to_text(field) == to_text(initial)) return;
        auto given = std::exchange(field, initial);
        visit(place);
        field = std::move(given);
      }
    });
    if constexpr (ListOfStructs<std::decay_t<decltype(field)>>) {
      if (!field.empty()) leave_out_each(field.front(), place, visit);
    }
  });
}

TEST(EveryCommand, HasAnExampleInWhichEachFieldIsSeenToMatter) {
  std::set<std::string> seen;
  for (Example example : examples()) {
    const std::string name(name_of(example.command));
    const std::string whole = sequel(&example.command, example.saved_after);
    if (whole == sequel(nullptr, example.saved_after)) continue;
    seen.insert(name);
    const auto compare = [&](const std::string& path) {
      if (sequel(&example.command, example.saved_after) != whole) seen.insert(path);
    };
    std::visit([&](auto& specific) { leave_out_each(specific, name, compare); }, example.command);
  }

  const auto expect_seen = [&](const std::string& path) {
    EXPECT_TRUE(!lasts(path) || seen.contains(path))
        << "In examples.cpp, give " << path << " an example whose effect observe() sees, or list "
        << "it in without_lasting_effect().";
  };
  std::mt19937 random(1);
  for (std::size_t kind = 0; kind < kCommandKinds; ++kind) {
    Command command = arbitrary_command(random, kind, true);
    expect_seen(std::string(name_of(command)));
    for_each_field(command, [&](const std::string& path, auto&, auto) { expect_seen(path); });
  }
}

}  // namespace
}  // namespace posewire::test
