// What is derived from commands.proto, tried on every field of every command.
#include <gmock/gmock.h>
#include <posewire/v1/commands.pb.h>

#include <cmath>
#include <limits>
#include <set>

#include "common/commands/check_command.h"
#include "common/commands/commands.h"
#include "server/content/json/batch_json.h"
#include "tests/commands/fields.h"
#include "tests/support/random_commands.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

TEST(EveryCommand, ComesBackTheSameFromTheWireAndFromJson) {
  std::mt19937 random(1);
  for (std::size_t round = 0; round < 20 * kCommandKinds; ++round) {
    const Batch sent{{arbitrary_command(random, round % kCommandKinds, false)}};
    v1::Batch written;
    v1::Batch parsed;
    wire::to_message(sent, written);
    ASSERT_TRUE(parsed.ParseFromString(written.SerializeAsString()));
    EXPECT_EQ(to_text(wire::from_message(parsed)->commands), to_text(sent.commands));

    const std::string text = *json::to_json(sent);
    EXPECT_THAT(text, testing::HasSubstr(fmt::format("{{\"{}\":{{", name_of(sent.commands[0]))));
    EXPECT_EQ(to_text(json::parse_batch(bytes_of(text))->commands), to_text(sent.commands));
  }
}

// Calls spoilt(reason) with the value made bad in each way that its type allows, and puts it back.
template <typename Value, typename Spoilt>
void spoil(Value& value, const Spoilt& spoilt) {
  const Value good = value;
  if constexpr (std::is_floating_point_v<Value>) {
    for (const Value bad : {NAN, INFINITY, -INFINITY}) {
      value = bad;
      spoilt("is not a finite number");
    }
  } else if constexpr (std::is_enum_v<Value>) {
    value = static_cast<Value>(200);
    spoilt("is not a known");
  } else if constexpr (std::is_same_v<Value, std::string>) {
    value = std::string(limits::kNameBytes + 1, 'x');
    spoilt("over the limit of 256 bytes");
    value = "\xff";
    spoilt("is not UTF-8");
  } else if constexpr (requires { value.x; }) {
    for (auto* part : {&value.x, &value.y, &value.z}) spoil(*part, spoilt);
    if constexpr (requires { value.w; }) spoil(value.w, spoilt);
  } else if constexpr (requires { value.has_value(); }) {
    spoil(*value, spoilt);
  } else if constexpr (requires { value.front(); }) {
    spoil(value.back(), spoilt);
    value.resize(4097, good.front());
    spoilt("over the limit of 4096 entries");
  } else if constexpr (requires { value.begin()->second; }) {
    spoil(value.begin()->second, spoilt);
    value["\xff"] = good.begin()->second;
    spoilt("is not UTF-8");
    while (value.size() <= 4096) value[std::to_string(value.size())] = good.begin()->second;
    spoilt("over the limit of 4096 entries");
  }
  value = good;
}

TEST(EveryCommand, IsRefusedForAnyBadNumberNameChoiceOrLength) {
  std::mt19937 random(2);
  std::set<std::string> unchecked;
  for (std::size_t kind = 0; kind < kCommandKinds; ++kind) {
    Command command = arbitrary_command(random, kind, true);
    for_each_field(
        command, [&]<typename Field, typename Rule>(const std::string& path, Field& field, Rule) {
          if constexpr (!std::is_same_v<Rule, rule::Any>) {
            spoil(field, [&](std::string_view reason) {
              EXPECT_TRUE(fails_with(check_command(command), reason)) << path << ": " << reason;
            });
          } else if constexpr (!std::is_constructible_v<bool, Field>) {
            unchecked.insert(path);
          }
        });
  }
  // These are limited as they are read. Any other such field needs a limit of its own too.
  EXPECT_THAT(unchecked, testing::ElementsAre("load.data", "load.path", "recall.answers",
                                              "solid.data", "solid.path"));
}

TEST(TheSchema, HasTheLimitsThatTheRestOfTheCodeCountsOn) {
  const auto fade = [](double seconds) { return check_command(Stop{"c", "t", seconds}); };
  EXPECT_TRUE(succeeds(fade(limits::kSeconds)));
  EXPECT_TRUE(fails_with(fade(2 * limits::kSeconds), "fade is 2e+06, outside its limits of 0 to"));
  const auto offset = [](float x) { return check_command(SetPose{"c", {{"j", Vec3{x, 0, 0}}}}); };
  EXPECT_TRUE(succeeds(offset(-limits::kMagnitude)));
  EXPECT_TRUE(fails_with(offset(-2 * limits::kMagnitude), "outside its limits of -1e+09 to 1e+09"));
}

TEST(RandomCommands, IncludeAllThatAnOwnerMaySend) {
  std::mt19937 random(3);
  std::set<std::string_view> drawn;
  for (int round = 0; round < 2000; ++round)
    drawn.insert(name_of(random_graph_command(random, "c")));
  for (std::size_t kind = 0; kind < kCommandKinds; ++kind) {
    const Command command = arbitrary_command(random, kind, true);
    EXPECT_TRUE(sender_of(command) != Role::kOwner || drawn.contains(name_of(command)))
        << "add " << name_of(command) << " to random_graph_command()";
  }
}

}  // namespace
}  // namespace posewire::test
