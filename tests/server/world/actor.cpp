#include "tests/server/world/actor.h"

#include "common/assets/assets.h"
#include "tests/support/files.h"
#include "tests/support/people.h"
#include "tests/support/require.h"

namespace posewire::test {

Actor made_person() {
  return {"person",
          "person/Walk",
          "Head",
          "RightArm",
          "RightHand",
          "Spine2",
          {"LeftFoot", "RightFoot"}};
}

Actor rogue() {
  return {"Rogue", "Rogue/Running_A",    "head", "upperarm.r", "hand.r",
          "chest", {"foot.l", "foot.r"}, true};
}

void Actor::spawn(room::Room& room, Spawn spawn) const {
  if (!room.catalog().rig(rig)) {
    // Scaled and with axes of its own at each joint, as an export from Mixamo is.
    const Build build{.armature_scale = 0.01F, .axes_seed = 3};
    require(content::apply(
        room, is_from_corpus ? Load{.path = corpus_folder() / "humanoids/Rogue.glb"}
                             : Load{.name = rig, .data = wire::encode(person(rig, build))}));
  }
  spawn.rig = rig;
  require(room.apply(spawn));
  require(room.apply(Play{
      .character = spawn.character, .clip = run, .fade = 0, .looped = true, .root_motion = true}));
}

void WithActor::SetUp() {
  if (actor.is_from_corpus) {
    SKIP_WITHOUT_CORPUS();
  }
}

void WithActor::run_to(double seconds, const std::function<void(double)>& each_tick) {
  const TickRate rate = session.room().rate();
  for (Tick tick = session.room().tick(); to_seconds(rate.time_of(tick)) < seconds; ++tick) {
    each_tick(to_seconds(rate.time_of(tick)));
    session.run_to(to_seconds(rate.time_of(tick + 1)));
  }
}

WorldTransform drawn_joint(const Session::Viewer& viewer, std::string_view character,
                           std::string_view joint) {
  const Character drawn = viewer.client().find(character).value();
  return drawn.world_pose()[drawn.find_joint(joint).value()];
}

Placement true_joint(const room::Room& room, std::string_view character, std::string_view joint) {
  const room::CharacterState& state = *room.state_of(character);
  room::Rewinder rewinder;
  const room::PlacedPose& placed = rewinder.rewind(room.state(), state, room.state().time());
  const anim::Rig& rig = state.info->rig();
  return anim::place_on(
      rig, placed.root, placed.pose,
      joint.empty() ? anim::kNoParent : static_cast<int>(rig.find_joint(joint).value()));
}

Quat yawed(double radians) {
  return to_plain(glm::angleAxis(static_cast<float>(radians), glm::vec3(0, 1, 0)));
}

}  // namespace posewire::test
