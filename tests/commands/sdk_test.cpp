// Every command, sent by a client in each role.
#include <gtest/gtest.h>

#include "common/commands/check_command.h"
#include "tests/commands/examples.h"
#include "tests/commands/fields.h"
#include "tests/support/random_commands.h"
#include "tests/support/session.h"

namespace posewire::test {
namespace {

struct Visit : Session {
  explicit Visit(Role role) : ann(join({.name = "ann", .role = role})) {
    for (const Command& command : example_scene()) apply(command);
    room().viewer_joined("bob");  // To be kicked.
    run_to(1);
  }

  // The refusal, if there is one.
  std::optional<Error> ask(const Command& command) {
    const Result<CommandId> sent = ann.client().send(command);
    if (!sent) return sent.error();
    while (ann.replies.empty() && now() < 10) run_to(now() + 0.1);
    return ann.replies.at(0).outcome.refusal;
  }

  std::string display() const {
    const Character character = ann.client().find("c").value();
    std::string text = to_text(character.root().position) + to_text(character.root().rotation);
    for (const Transform& joint : character.local_pose()) {
      text += to_text(joint.translation) + to_text(joint.rotation);
    }
    for (const TrackState& track : character.tracks()) {
      text += fmt::format("{} {} {} {}", track.track, track.weight, track.speed, track.playing);
    }
    return text;
  }

  Viewer& ann;
};

// The first of each kind.
std::vector<Command> one_example_of_each() {
  const std::vector<Example> all = examples();
  std::vector<Command> commands;
  std::mt19937 random(1);
  for (std::size_t kind = 0; kind < kCommandKinds; ++kind) {
    const auto found =
        std::ranges::find(all, kind, [](const Example& each) { return each.command.index(); });
    if (found != all.end()) {
      commands.push_back(found->command);
    } else {
      ADD_FAILURE() << "examples.cpp lacks " << name_of(arbitrary_command(random, kind, true));
    }
  }
  return commands;
}

TEST(EveryCommand, IsTakenFromAClientOnlyInARoleThatMaySendIt) {
  for (Command command : one_example_of_each()) {
    if (auto* focus = std::get_if<Focus>(&command)) focus->viewer = "ann";
    // Only a controller uploads its file, so anyone else's load arrives without one.
    const ErrorCode reason =
        std::holds_alternative<Load>(command) ? ErrorCode::kInvalid : ErrorCode::kForbidden;
    for (const Role role : {Role::kViewer, Role::kOwner, Role::kController}) {
      const std::optional<Error> refusal = Visit(role).ask(command);
      if (role >= sender_of(command)) {
        EXPECT_FALSE(refusal) << refusal->message;
      } else {
        EXPECT_TRUE(refusal && refusal->code == reason) << name_of(command);
      }
    }
  }
}

TEST(EveryCommand, ThatAnOwnerMaySendShowsInTheSameFrame) {
  for (const Command& command : one_example_of_each()) {
    if (sender_of(command) != Role::kOwner) continue;
    const std::string name(name_of(command));
    const Visit visit(Role::kOwner);
    const std::string before = visit.display();
    ASSERT_TRUE(visit.ann.client().send(command));
    EXPECT_NE(visit.display(), before) << "The SDK must predict " << name;
  }
}

}  // namespace
}  // namespace posewire::test
