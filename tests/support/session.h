// A simulated world for tests, which keeps every event and reply that anyone saw.
#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "server/content/packs.h"
#include "tests/support/stage.h"
#include "tools/simulate/display_meter.h"
#include "tools/simulate/world.h"

namespace posewire::test {

sim::LinkSettings link_with_rtt(double seconds);
sim::Outage outage(double from, double to);

class Session {
 public:
  struct Viewer {
    sim::World::Peer* peer = nullptr;
    std::vector<std::string> events;  // Of tracks: the character's name, then as describe().
    std::vector<std::string> comings_and_goings;
    std::vector<Reply> replies;
    bool measured = true;  // Whether each frame is added to `display`.
    sim::DisplayMeter display;
    sim::Histogram delay;
    std::function<void()> on_frame;

    Client& client() const { return *peer->client; }
    // The animated x of the first joint of "c".
    float x() const { return client().find("c").value().local_pose()[0].translation.x; }
    std::uint64_t bytes() const { return peer->down.stats().bytes_sent; }
  };

  // The room has the test bundle.
  explicit Session(const sim::World::Setup& setup = {});

  sim::World& world() { return world_; }
  room::Room& room() { return world_.room(); }
  double now() const { return to_seconds(world_.now()); }
  const std::vector<std::string>& server_events() const { return server_events_; }
  const replication::Viewer& server_side(const Viewer& viewer) {
    return *world_.host().find_viewer(viewer.peer->name);
  }

  Viewer& join(sim::World::PeerSetup setup);
  void apply(const Command& command) { EXPECT_TRUE(succeeds(content::apply(room(), command))); }
  // Runs to just short of that time, so that what is applied next acts on its tick.
  void run_to(double seconds) {
    world_.run_until(RoomTime(from_seconds(seconds)) - TickRate::kSlack);
  }
  // Runs until the viewer's display reads that time.
  void show(Viewer& viewer, double seconds);

  // The worst joint's distance from the truth, of what the viewer is showing.
  double error_of(const Viewer& viewer, std::string_view character = "c");

 private:
  void observe(Viewer& viewer, bool is_frame);

  sim::World world_;
  std::map<std::string, Viewer> viewers_;
  std::vector<std::string> server_events_;
  sim::TruePose true_pose_;
};

}  // namespace posewire::test
