#include "tools/bots/swarm.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "common/base/error.h"
#include "tools/bots/analog.h"

namespace posewire::bots {
namespace {

constexpr std::size_t kJoinsPerFrame = 16;
constexpr Duration kChurnEvery = std::chrono::seconds(1);

}  // namespace

Result<std::unique_ptr<Swarm>> Swarm::create(Settings settings, Packs packs) {
  Result<std::vector<Part>> parts = find_parts(packs);
  if (!parts) return parts.error();
  std::unique_ptr<Swarm> swarm(new Swarm(std::move(settings), std::move(packs), *std::move(parts)));
  if (const Status connecting = swarm->controller_.connect(); !connecting)
    return connecting.error();
  return swarm;
}

Swarm::Swarm(Settings settings, Packs packs, std::vector<Part> parts)
    : settings_(std::move(settings)),
      controller_(settings_, std::move(packs), std::move(parts)),
      report_{.clients = settings_.clients,
              .decoding = std::min(settings_.decoding, settings_.clients),
              .characters = settings_.characters,
              .owners = settings_.owners()} {}

std::string Swarm::next_viewer_name() {
  return settings_.viewer_name(++last_bot_);
}

Status Swarm::add_listener() {
  const Result<Token> token = settings_.token_for(next_viewer_name(), Role::kViewer);
  if (!token) return token.error();
  Result<Listener> listener = Listener::connect(
      *token, {settings_.mode, settings_.tolerance, settings_.budget, settings_.motion_tolerance});
  if (!listener) return listener.error();
  listeners_.push_back(*std::move(listener));
  return {};
}

Status Swarm::add_bot() {
  Result<Bot> bot = Bot::connect(next_viewer_name(), settings_, totals_);
  if (!bot) return bot.error();
  bots_.emplace_back(*std::move(bot)).follow(truth_.get());
  return {};
}

std::size_t Swarm::connected_clients() const {
  return static_cast<std::size_t>(std::ranges::count_if(bots_, &Bot::is_connected) +
                                  std::ranges::count_if(listeners_, &Listener::is_connected));
}

double Swarm::listener_share() const {
  if (listeners_.empty() || totals_.updates == 0) return 1;
  double frames = 0;
  for (const Listener& listener : listeners_)
    frames += static_cast<double>(listener.traffic().frames);
  return frames / static_cast<double>(listeners_.size()) * static_cast<double>(report_.decoding) /
         static_cast<double>(totals_.updates);
}

Status Swarm::follow_truth() {
  if (truth_ != controller_.truth()) {
    for (Bot& bot : bots_) bot.follow(controller_.truth().get());
    poses_.abandon_waiting();
    truth_ = controller_.truth();
  }
  Tick settled = std::numeric_limits<Tick>::max();
  for (const Bot& bot : bots_) settled = std::min(settled, bot.settled_through());
  while (truth_ && truth_->can_advance() && truth_->finished() < settled) {
    Status advanced = truth_->advance([this](const Event& event) {
      for (Bot& bot : bots_) bot.expect(event);
    });
    if (!advanced) return advanced;
    poses_.catch_up(*truth_);
  }
  return {};
}

// The oldest bot makes way for a new one. One at a time, so that each has its turn at drawing.
Status Swarm::churn(Instant now) {
  if (bots_.front().is_done()) {
    bots_.pop_front();
    churned_at_ = now;
    return add_bot();
  }
  if (truth_ && now - churned_at_ >= kChurnEvery) bots_.front().retire(now);
  return {};
}

// The server replays an owner's moves after a delay of its own choosing, which the truth cannot
// know. So there the character stands still, and its drawing is turned back along its circle.
void Swarm::sample(const Character& drawn) {
  const std::size_t place = AnalogPlayer::place_of(drawn.name());
  if (place >= settings_.owners()) return poses_.sample(drawn, drawn.world_pose(), *truth_);
  if (drawn.owned()) return;
  const AnalogPlayer player(place, settings_);
  const double turn = player.turn_to_start(to_glm(drawn.root().position),
                                           truth_->age_of(drawn.name(), drawn.time()).value_or(0));
  turned_.clear();
  for (const WorldTransform& joint : drawn.world_pose())
    turned_.push_back({to_plain(player.circle().turned(to_glm(joint.position), turn))});
  poses_.sample(drawn, turned_, *truth_);
}

// Character by character, so that bots whose clocks agree share one evaluation of the truth.
void Swarm::draw() {
  std::vector<std::span<const Character>> scenes;
  scenes.reserve(bots_.size());
  for (const Bot& bot : bots_) scenes.push_back(bot.to_draw());
  for (std::size_t index = 0; !scenes.empty(); ++index) {
    std::erase_if(scenes, [index](const auto& scene) { return index >= scene.size(); });
    for (const auto& scene : scenes) {
      if (truth_->covers(scene[index].name())) sample(scene[index]);
    }
  }
}

Status Swarm::play(Instant now) {
  if (truth_) draw();
  ++report_.frames;
  report_.seconds = to_seconds(now - stage_began_);
  if (!stopped_ && report_.seconds < settings_.seconds)
    return settings_.churn ? churn(now) : Status();
  for (Bot& bot : bots_) bot.retire(now);
  enter(Stage::kSettling, now);
  return {};
}

void Swarm::enter(Stage stage, Instant now) {
  stage_ = stage;
  stage_began_ = now;
  churned_at_ = now;
}

void Swarm::leave(Instant now) {
  report_ = report();
  poses_.abandon_waiting();
  bots_.clear();
  for (Listener& listener : listeners_) listener.close();
  listeners_.clear();
  controller_.leave();
  enter(Stage::kLeaving, now);
}

Status Swarm::proceed(Instant now) {
  const bool waited_long = now - stage_began_ > 2 * std::chrono::seconds(settings_.timeout);
  if (stopped_ && stage_ < Stage::kPlaying)
    return make_error(ErrorCode::kUnavailable, "stopped before the run began");
  switch (stage_) {
    case Stage::kPreparing:
      if (controller_.is_ready()) enter(Stage::kGathering, now);
      return {};
    case Stage::kGathering: return gather(now, waited_long);
    case Stage::kOpening:
      if (truth_ || waited_long) enter(Stage::kPlaying, now);
      return {};
    case Stage::kPlaying: return play(now);
    case Stage::kSettling:
      if (std::ranges::all_of(bots_, &Bot::is_done) && (!poses_.is_waiting() || waited_long))
        leave(now);
      return {};
    case Stage::kLeaving:
      if (controller_.has_left() || waited_long) enter(Stage::kOver, now);
      return {};
    case Stage::kOver: return {};
  }
  return {};
}

// A few in each frame, so that the server is not sent every handshake at once.
Status Swarm::gather(Instant now, bool waited_long) {
  const std::size_t missing = settings_.clients - bots_.size() - listeners_.size();
  if (missing > 0) {
    stage_began_ = now;
    Status added;
    for (std::size_t count = 0; added && count < std::min(missing, kJoinsPerFrame); ++count)
      added = bots_.size() < settings_.decoding ? add_bot() : add_listener();
    return added;
  }
  if (connected_clients() == settings_.clients || waited_long) {
    controller_.start();
    enter(Stage::kOpening, now);
  }
  return {};
}

void Swarm::update(Instant now) {
  Status status = controller_.update(now);
  if (status) status = follow_truth();
  for (Bot& bot : bots_) bot.update(now);
  for (Listener& listener : listeners_) listener.update(now);
  if (status) status = proceed(now);
  if (status || stage_ >= Stage::kLeaving) return;
  status_ = status;
  leave(now);
}

Report Swarm::report() const {
  Report report = report_;
  if (stage_ < Stage::kLeaving) {
    report.connected = connected_clients();
    report.listener_share = listener_share();
    report.controller_connected = truth_ != nullptr;
    report.tick_rate = truth_ ? truth_->room().options().tick_rate : 0;
  }
  report.totals = totals_;
  report.error = poses_.meter().error();
  report.starved = poses_.meter().starved();
  report.unchecked = poses_.unchecked();
  return report;
}

}  // namespace posewire::bots
