// The `solid` command by each route, seen through where a ragdoll comes to rest.
#include <gmock/gmock.h>
#include <posewire/server.h>

#include <functional>

#include "server/content/formats/import.h"
#include "server/host/batches.h"
#include "tests/support/files.h"
#include "tests/support/made_meshes.h"
#include "tests/support/session.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

using testing::HasSubstr;

const std::vector<SolidBox> kRoof{{{0, 4.5, 0}, {20, 1, 20}}};

std::string roof_file(const ScratchFolder& folder) {
  return folder.write("roof.glb", text_of(level_glb(kRoof))).string();
}

double roof_height(const room::Room& room) {
  const auto hit = room.scenery().cast({1, 100, 2}, {0, -1, 0}, 1000);
  return hit ? 100 - hit->distance : 0;
}

// Of the hips of a hero who is dropped from above the roof.
double landing_height(Server& server) {
  for (const Command& command : std::vector<Command>{
           Load{.path = "examples/assets/hero.mc3.xml"},
           Spawn{.character = "c", .rig = "hero", .position = {0, 6, 0}},
           Drive{
               .character = "c", .kinematic = false, .linear_strength = 0, .angular_strength = 0}})
    EXPECT_TRUE(succeeds(server.apply(command)));
  Server::Clock::time_point now;
  for (int tick = 0; tick < 120; ++tick) server.tick(now += std::chrono::milliseconds(34));
  return server.snapshot("c")->find_joint("Hips")->world.position.y;
}

TEST(Solids, HoldUpARagdollOfAnEmbeddedServerHoweverTheyAreGiven) {
  const ScratchFolder folder;
  for (const SetSolid& solid : {SetSolid{.name = "roof", .boxes = kRoof},
                                SetSolid{.name = "roof", .path = roof_file(folder)},
                                SetSolid{.name = "roof", .data = level_glb(kRoof)}}) {
    Server applied = *Server::create({});
    ASSERT_TRUE(succeeds(applied.apply(solid)));
    EXPECT_NEAR(landing_height(applied), 5.3, 0.3);
    Server submitted = *Server::create({});
    ASSERT_TRUE(succeeds(submitted.submit({{solid}})));
    EXPECT_NEAR(landing_height(submitted), 5.3, 0.3);
  }
}

TEST(Solids, AreUploadedByAControllerAndRemovedByName) {
  const ScratchFolder folder;
  Session session;
  Session::Viewer& game = session.join({.name = "game", .role = Role::kController});
  ASSERT_TRUE(game.client().send(SetSolid{.name = "gone"}));
  ASSERT_TRUE(game.client().send(SetSolid{.name = "roof", .path = roof_file(folder)}));
  ASSERT_TRUE(game.client().send(Load{.path = "examples/assets/hero.mc3.xml"}));
  session.run_to(2);
  EXPECT_NEAR(roof_height(session.room()), 5, 1e-6);
  ASSERT_TRUE(game.client().send(SetSolid{.name = "roof"}));
  session.run_to(3);
  EXPECT_TRUE(session.room().scenery().empty());
  ASSERT_EQ(game.replies.size(), 4);
  for (const Reply& reply : game.replies) EXPECT_FALSE(reply.outcome.refusal);
  EXPECT_THAT(game.client().send(SetSolid{.name = "x", .path = "no/such.glb"}).error().message,
              HasSubstr("solid: no/such.glb: "));
}

TEST(Solids, FromANetworkAreReadOffTheTickAndNeverFromAPath) {
  const ScratchFolder folder;
  room::Room room({});
  std::vector<std::function<void()>> jobs;
  host::Batches batches([&](std::function<void()> job) { jobs.push_back(std::move(job)); });
  BatchResult result;
  batches.submit({.batch = {{SetSolid{.name = "roof", .data = level_glb(kRoof)},
                             SetSolid{.name = "file", .path = roof_file(folder)}}},
                  .done = [&](const BatchResult& answer) { result = answer; }},
                 room);
  batches.apply_due(room);
  EXPECT_TRUE(room.scenery().empty());
  for (const auto& job : jobs) job();
  batches.apply_due(room);
  batches.answer(room.batch_log(), [](const auto&) { return std::optional<Outcome>(); });
  EXPECT_NEAR(roof_height(room), 5, 1e-6);
  EXPECT_EQ(result.outcomes.at(1).refusal.value().message,
            "solid: a path is not accepted over a network; send data");
}

TEST(Solids, AreRefusedWithTheReasonAndLeaveTheOldOneInPlace) {
  room::Room room({});
  ASSERT_TRUE(succeeds(content::apply(room, SetSolid{.name = "roof", .boxes = kRoof})));
  const auto attempt = [&](Bytes data) {
    return content::apply(room, SetSolid{.name = "roof", .data = std::move(data)});
  };
  std::string nodes = R"([{"mesh": 0})";
  for (int node = 1; node < 50; ++node) nodes += R"(, {"mesh": 0})";
  EXPECT_TRUE(fails_with(attempt(level_glb(std::vector(1000, kRoof[0]), nodes + "]")),
                         "its 600000 triangles are over the limit of 500000"));
  EXPECT_TRUE(fails_with(attempt(level_glb(kRoof, "[{}]")), "the mesh has no triangles"));
  EXPECT_TRUE(fails_with(attempt(level_glb(kRoof, R"([{"mesh": 0, "scale": [1e9, 1, 1]}])")),
                         "over the limit of 1e+09 m from the origin"));
  EXPECT_TRUE(fails_with(attempt({'<', 'a', '/', '>'}), "solid: roof: it is not a glTF"));

  physics::TriangleMesh mesh = *formats::import_mesh_bytes(level_glb(kRoof), "roof");
  Bytes cut = encode(mesh);
  cut.pop_back();
  EXPECT_TRUE(fails_with(attempt(cut), "is it cut off?"));
  mesh.triangles[3][1] = 36;
  EXPECT_TRUE(fails_with(attempt(encode(mesh)), "a triangle names vertex 36 of only 36"));
  EXPECT_TRUE(fails_with(content::apply(room, SetSolid{"roof", kRoof, "roof.glb"}),
                         "give only one of boxes, a path and data"));
  EXPECT_NEAR(roof_height(room), 5, 1e-6);
}

}  // namespace
}  // namespace posewire::test
