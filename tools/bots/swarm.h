#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <list>
#include <memory>
#include <vector>

#include "tools/bots/bot.h"
#include "tools/bots/controller.h"
#include "tools/bots/listener.h"
#include "tools/bots/pose_check.h"
#include "tools/bots/report.h"
#include "tools/bots/settings.h"

namespace posewire::bots {

// A whole run: the controller, the bots and the truth. It has sockets, but no clock or thread.
class Swarm {
 public:
  static constexpr Duration kFrame = Duration(std::chrono::seconds(1)) / 60;

  static Result<std::unique_ptr<Swarm>> create(Settings settings, Packs packs);

  // Call every frame until it is over.
  void update(Instant now);
  // Ends the run early, but in good order.
  void stop() { stopped_ = true; }

  bool is_playing() const { return stage_ == Stage::kPlaying; }
  bool is_over() const { return stage_ == Stage::kOver; }
  // Why the run could not be made. How well it went is in the report.
  const Status& status() const { return status_; }
  Report report() const;

 private:
  enum class Stage : std::uint8_t {
    kPreparing,  // The controller sees to the assets.
    kGathering,  // The bots connect.
    kOpening,    // The characters are on their way.
    kPlaying,
    kSettling,  // The bots wait for their last events.
    kLeaving,   // The controller clears the room.
    kOver,
  };

  Swarm(Settings settings, Packs packs, std::vector<Part> parts);

  Status add_bot();
  Status add_listener();
  std::string next_viewer_name();
  Status follow_truth();
  Status gather(Instant now, bool waited_long);
  Status churn(Instant now);
  void sample(const Character& drawn);
  void draw();
  Status play(Instant now);
  Status proceed(Instant now);
  void enter(Stage stage, Instant now);
  void leave(Instant now);
  std::size_t connected_clients() const;
  double listener_share() const;

  Settings settings_;
  Controller controller_;
  std::shared_ptr<Truth> truth_;
  Totals totals_;
  PoseCheck poses_;
  std::vector<WorldTransform> turned_;
  std::list<Bot> bots_;  // Oldest first.
  std::vector<Listener> listeners_;
  std::uint64_t last_bot_ = 0;

  Stage stage_ = Stage::kPreparing;
  Instant stage_began_;
  Instant churned_at_;
  bool stopped_ = false;
  Status status_;
  Report report_;
};

}  // namespace posewire::bots
