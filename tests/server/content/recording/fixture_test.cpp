// Recordings made by each version of the format, which every later one must play. Never make them
// again: if this fails, a change has broken users' files. Beside each is the scenario that made it,
// and what the live room reported in that run.
#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "common/anim/eval/model_pose.h"
#include "server/content/recording/blocks.h"
#include "server/content/recording/replay.h"
#include "tests/support/stage.h"

namespace posewire::recording {
namespace {

void expect_joint(const RecordedCharacter& recorded, const anim::Pose& pose, std::istream& line) {
  std::string joint;
  glm::dvec3 position;
  glm::quat rotation;
  line >> joint >> position.x >> position.y >> position.z;
  line >> rotation.x >> rotation.y >> rotation.z >> rotation.w;
  std::vector<anim::ModelJoint> model(pose.joint_count());
  anim::local_to_model(*recorded.rig(), pose, model);
  const WorldTransform found =
      anim::to_world(recorded.root(), model[recorded.rig()->find_joint(joint).value()]);
  EXPECT_LT(glm::distance(to_glm(found.position), position), 0.001);
  EXPECT_LT(angle_between(to_glm(found.rotation), rotation), 0.005);
}

void expect_property(const RecordedCharacter& recorded, const anim::Pose& pose,
                     std::istream& line) {
  std::string target;
  std::string name;
  float value = 0;
  line >> target >> name >> value;
  EXPECT_NEAR(pose.properties()[recorded.rig()->find_property(target, name).value()], value, 0.002);
}

class Fixture : public testing::TestWithParam<int> {};

INSTANTIATE_TEST_SUITE_P(Version, Fixture, testing::Range(1, static_cast<int>(kFormatVersion) + 1));

TEST_P(Fixture, PlaysAsItsRoomDid) {
  const std::string stem =
      "tests/server/content/recording/fixtures/version" + std::to_string(GetParam());
  Result<Replay> replay = Replay::open(stem + ".pwrec");
  ASSERT_TRUE(replay) << replay.error().message;
  EXPECT_FALSE(replay->cut_short());
  EXPECT_EQ(replay->rate().per_second(), 20);
  EXPECT_EQ(replay->first_tick(), 2000);
  EXPECT_EQ(replay->last_tick(), 2060);

  constexpr double kStart = 100;
  std::vector<std::string> events;
  int values = 0;
  std::ifstream expected(stem + ".txt");
  for (std::string text; std::getline(expected, text);) {
    SCOPED_TRACE(text);
    std::istringstream line(text);
    std::string kind;
    double time = 0;
    std::string character;
    line >> kind >> time >> character;
    if (kind == "event") {
      events.push_back(text);
      continue;
    }
    ASSERT_TRUE(test::succeeds(replay->seek(RoomTime(from_seconds(kStart + time)))));
    const auto recorded =
        std::ranges::find(replay->characters(), character, &RecordedCharacter::name);
    ASSERT_NE(recorded, replay->characters().end());
    anim::Pose pose;
    recorded->pose(pose);
    (kind == "joint" ? expect_joint : expect_property)(*recorded, pose, line);
    ++values;
  }
  EXPECT_GT(values, 100);

  std::vector<std::string> replayed;
  for (const RecordedEvent& event : *replay->events(2000, 2060)) {
    if (event.track.empty()) continue;
    std::ostringstream text;
    text << "event " << static_cast<double>(event.tick - 2000) / 20 << ' ' << event.character << ' '
         << name_of(event.kind) << ' ' << event.track << (event.name.empty() ? "" : " ")
         << event.name;
    replayed.push_back(text.str());
  }
  EXPECT_EQ(replayed, events);
}

}  // namespace
}  // namespace posewire::recording
