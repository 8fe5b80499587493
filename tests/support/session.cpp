#include "tests/support/session.h"

#include <utility>

namespace posewire::test {
namespace {

std::string with_character(const Event& event) {
  return std::string(event.character) + " " + describe(event);
}

}  // namespace

sim::LinkSettings link_with_rtt(double seconds) {
  return {.delay = from_seconds(seconds / 2)};
}

sim::Outage outage(double from, double to) {
  return {Instant(from_seconds(from)), Instant(from_seconds(to))};
}

Session::Session(const sim::World::Setup& setup) : world_(setup) {
  EXPECT_TRUE(succeeds(room().load(test_pack())));
  world_.after_tick = [this](const room::Room& room) {
    room.state().for_each_event(
        [this](const Event& event) { server_events_.push_back(with_character(event)); });
  };
  world_.after_update = [this](sim::World::Peer& peer, bool is_frame) {
    Viewer& viewer = viewers_[peer.name];
    viewer.peer = &peer;
    observe(viewer, is_frame);
  };
}

Session::Viewer& Session::join(sim::World::PeerSetup setup) {
  return viewers_.at((*world_.join(std::move(setup)))->name);
}

void Session::observe(Viewer& viewer, bool is_frame) {
  const Client& client = viewer.client();
  for (const Event& event : client.events()) {
    if (event.track.empty()) {
      viewer.comings_and_goings.push_back(describe(event));
    } else {
      viewer.events.push_back(with_character(event));
    }
  }
  viewer.replies.insert(viewer.replies.end(), client.replies().begin(), client.replies().end());
  if (!is_frame || client.state() != ConnectionState::kConnected) return;
  viewer.delay.add(now() - client.time());
  if (viewer.measured) {
    for (const Character& character : client.characters()) viewer.display.sample(character, room());
  }
  if (viewer.on_frame) viewer.on_frame();
}

void Session::show(Viewer& viewer, double seconds) {
  const double give_up = now() + 30;
  while (now() < give_up) {
    world_.update(*viewer.peer);
    const bool connected = viewer.client().state() == ConnectionState::kConnected;
    const Duration left = from_seconds(connected ? seconds - viewer.client().time() : 0.01);
    if (left <= Duration(0)) return;
    world_.run_for(sim::safe_step_toward(std::min<Duration>(left, std::chrono::milliseconds(100))));
  }
  ADD_FAILURE() << "the display never reached " << seconds;
}

double Session::error_of(const Viewer& viewer, std::string_view character) {
  const Character drawn = viewer.client().find(character).value();
  return sim::worst_distance(drawn.world_pose(),
                             true_pose_.at(room().state(), *room().state_of(character),
                                           RoomTime(from_seconds(drawn.time()))));
}

}  // namespace posewire::test
