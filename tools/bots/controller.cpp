#include "tools/bots/controller.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/assets/assets.h"
#include "common/base/error.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "tools/bots/analog.h"
#include "tools/bots/director.h"

namespace posewire::bots {
namespace {

// Time for a lost batch to be sent again, or a clip to be read, before its tick comes.
constexpr double kLeadSeconds = 0.4;

std::unique_ptr<Script> script_for(const Settings& settings, std::vector<Part> parts) {
  if (settings.analog) return std::make_unique<AnalogScript>(settings);
  return std::make_unique<Director>(settings, std::move(parts));
}

Load unload(std::string name) {
  return {.name = std::move(name), .data = wire::encode(anim::Bundle())};
}

}  // namespace

Controller::Controller(const Settings& settings, Packs packs, std::vector<Part> parts)
    : settings_(&settings),
      packs_(std::move(packs)),
      script_(script_for(settings, std::move(parts))) {}

// The server may not have noticed that an earlier connection is lost. It clears that one's
// characters away when it does, as long as no other has taken its name.
std::string Controller::viewer_name() const {
  return fmt::format("{}-controller-{}", settings_->run_name, attempts_);
}

std::string Controller::character_prefix() const {
  return fmt::format("{}.{}-", settings_->run_name, attempts_);
}

Status Controller::connect() {
  const Result<Token> token = settings_->token_for(viewer_name(), Role::kController);
  if (!token) return token.error();
  const auto fresh_token = [this] {
    ++attempts_;
    return *settings_->token_for(viewer_name(), Role::kController);
  };
  Result<Client> client = Client::connect(*token, {.fresh_token = fresh_token});
  if (!client) return client.error();
  client_ = *std::move(client);
  return {};
}

Status Controller::send(std::vector<Command> commands, std::optional<Tick> tick) {
  if (commands.empty()) return {};
  const Result<CommandId> first = client_->send(Batch{commands, tick});
  if (!first) return first.error();
  const CommandId last = *first + commands.size() - 1;
  unanswered_.push_back({last, tick.value_or(0), std::move(commands)});
  return {};
}

// A character that is gone within its first tick is never seen, but its spawn checks every name.
Status Controller::probe() {
  stage_ = Stage::kProbing;
  lacks_assets_ = false;
  // From far away, it is not sent other people's characters.
  std::vector<Command> commands{Focus{.position = Position{0, limits::kWorldExtent / 2, 0}}};
  for (const Part& part : *find_parts(packs_)) {
    Spawn spawn{.character = character_prefix() + "probe", .rig = part.rig};
    for (const Act& act : part.gaits) spawn.allowed_clips.push_back(act.name);
    for (const Act& act : part.layers) spawn.allowed_clips.push_back(act.name);
    commands.emplace_back(spawn);
    commands.emplace_back(Despawn{spawn.character});
  }
  return send(std::move(commands));
}

Status Controller::upload() {
  stage_ = Stage::kUploading;
  uploaded_ = renamed(packs_, settings_->run_name + "-");
  for (const auto& pack : uploaded_) {
    Status sent = send({Load{.name = pack->bundle.name, .data = wire::encode(pack->bundle)}});
    if (!sent) return sent;
  }
  return {};
}

Tick Controller::lead() const {
  return std::llround(
      std::ceil((kLeadSeconds + client_->stats().round_trip) * client_->tick_rate()));
}

Status Controller::open() {
  stage_ = Stage::kPlaying;
  next_tick_ = client_->newest_tick() + lead();
  return send(script_->open(*find_parts(packs_in_room()), viewer_name(), character_prefix()),
              next_tick_++);
}

Status Controller::play() {
  const Tick newest = client_->newest_tick();
  // After a stall the play pauses, rather than have all that it missed land on one tick.
  next_tick_ = std::max(next_tick_, newest + 1);
  for (const Tick last = newest + lead(); next_tick_ <= last; ++next_tick_) {
    if (Status sent = send(script_->step(1.0 / client_->tick_rate()), next_tick_); !sent)
      return sent;
  }
  const Tick first_unsure = unanswered_.empty() ? next_tick_ : unanswered_.front().tick;
  if (truth_) truth_->confirm_through(std::min(newest, first_unsure - 1));
  return {};
}

Status Controller::take(const Reply& reply) {
  if (const std::optional<Error>& refusal = reply.outcome.refusal;
      refusal && stage_ != Stage::kLeaving) {
    if (stage_ != Stage::kProbing || refusal->code != ErrorCode::kNotFound) {
      return located("the server refused a command", *refusal);
    }
    lacks_assets_ = true;
  }
  const auto sent = std::ranges::find(unanswered_, reply.command, &Sent::last);
  if (sent == unanswered_.end()) return {};
  if (stage_ == Stage::kPlaying) {
    if (!truth_) {
      truth_ = std::make_shared<Truth>(*settings_, packs_in_room(), character_prefix(),
                                       TickRate(client_->tick_rate()), reply.tick);
    }
    truth_->record(reply.tick, std::move(sent->commands));
  }
  unanswered_.erase(sent);
  return {};
}

Status Controller::proceed() {
  if (stage_ == Stage::kPlaying) return play();
  if (!unanswered_.empty()) return {};
  if (stage_ == Stage::kConnecting) return probe();
  if (stage_ == Stage::kProbing && (lacks_assets_ || !uploaded_.empty())) return upload();
  if (stage_ == Stage::kLeaving) {
    client_->close();
    stage_ = Stage::kLeft;
    return {};
  }
  stage_ = Stage::kReady;
  return started_ ? open() : Status();
}

void Controller::lose_connection() {
  unanswered_.clear();
  truth_.reset();
  if (stage_ == Stage::kLeaving) client_->close();
  stage_ = stage_ == Stage::kLeaving ? Stage::kLeft : Stage::kConnecting;
}

Status Controller::update(Instant now) {
  if (has_left()) return {};
  client_->update(now);
  if (client_->state() != ConnectionState::kConnected) {
    if (!started_ && client_->close_reason()) {
      return located("cannot join room " + quote(settings_->room) + " at " + settings_->server,
                     *client_->close_reason());
    }
    lose_connection();
    return {};
  }
  for (const Reply& reply : client_->replies()) {
    if (Status taken = take(reply); !taken) return taken;
  }
  return proceed();
}

void Controller::leave() {
  std::vector<Command> commands;
  if (stage_ == Stage::kPlaying) commands = script_->close();
  for (const auto& pack : uploaded_) commands.emplace_back(unload(pack->bundle.name));
  if (settings_->churn || settings_->analog)
    commands.emplace_back(unload(settings_->own_assets_name()));
  const std::optional<Tick> tick =
      stage_ == Stage::kPlaying ? std::optional(next_tick_) : std::nullopt;
  const bool was_connected = stage_ != Stage::kConnecting;
  stage_ = Stage::kLeaving;
  if (!was_connected || !send(std::move(commands), tick)) lose_connection();
}

}  // namespace posewire::bots
