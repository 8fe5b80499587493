#include "tools/view/room_source.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include "common/base/error.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "tools/view/details.h"
#include "tools/view/impaired_link.h"
#include "tools/view/shove.h"
#include "tools/view/witness.h"

namespace posewire::view {
namespace {

constexpr Duration kLongestFrame = std::chrono::milliseconds(20);
constexpr Duration kWitnessRetry = std::chrono::seconds(1);
constexpr Duration kWorryingSilence = std::chrono::seconds(2);
constexpr int kTimeoutSeconds = 5;
constexpr std::uint32_t kBudget = 4 << 20;  // Enough for a crowd at every tick.
// A ghost that is nearer than this to its character would only be clutter.
constexpr double kVisibleError = 0.01;

Result<Token> token_for(const RoomSettings& settings, std::string name, Role role) {
  return issue_token(settings.key, {.server = settings.server.to_string(),
                                    .room = settings.room,
                                    .name = std::move(name),
                                    .role = role,

                                    .timeout = kTimeoutSeconds});
}

double worst_distance(std::span<const WorldTransform> first,
                      std::span<const WorldTransform> second) {
  double worst = 0;
  for (std::size_t joint = 0; joint < first.size(); ++joint) {
    const glm::dvec3 gap = to_glm(first[joint].position) - to_glm(second[joint].position);
    worst = std::max(worst, glm::dot(gap, gap));
  }
  return std::sqrt(worst);
}

anim::JointSet overridden_joints_of(sdk::RemoteCharacter& truth) {
  return find_overridden(truth.rig()->rig(), truth.shown_timeline(), truth.time(),
                         truth.entry().ties, truth.draw().pose);
}

class RoomSource final : public Source {
 public:
  RoomSource(RoomSettings settings, net::UdpSocket socket)
      : settings_(std::move(settings)),
        about_{
            {"kind", "room"}, {"title", settings_.room}, {"server", settings_.server.to_string()}},
        link_(std::move(socket), settings_.server) {}

  ~RoomSource() override {
    client_.reset();
    link_.flush();
  }

  Status connect() {
    const Result<Token> token = token_for(settings_, settings_.name, settings_.role);
    if (!token) return token.error();
    Result<Client> client = Client::connect(
        *token, {.mode = mode_,
                 .budget = kBudget,
                 .fresh_token = [this]() -> std::optional<Token> {
                   Result<Token> fresh = token_for(settings_, settings_.name, settings_.role);
                   return fresh ? std::optional(*std::move(fresh)) : std::nullopt;
                 },
                 .send = [this](ByteView datagram) { link_.send(datagram); }});
    if (!client) return client.error();
    client_ = *std::move(client);
    return {};
  }

  // While a page keeps up with its display, its frames are the client's and this adds none.
  Duration update(Instant now) override {
    if (now >= advanced_at_ + kLongestFrame) advance(now);
    return advanced_at_ + kLongestFrame - now;
  }

  void show(const Query& query, Instant now, Frame& frame) override {
    advance(now);
    frame.set_about(about_);
    const std::optional<Character> selected = client_->find(query.character);
    std::optional<double> worst_error;
    for (const Character& character : client_->characters()) {
      frame.add_character(
          character.name(), model_of(character),
          {character.root().position, character.world_pose(), character.property_values()});
      sdk::RemoteCharacter* truth = truth_of(character);
      if (truth == nullptr) continue;
      const double error = worst_distance(character.world_pose(), truth->world_pose());
      const bool is_selected = character.name() == query.character;
      if (is_selected || !selected) worst_error = std::max(worst_error.value_or(0), error);
      if (query.ghosts && (is_selected || error > kVisibleError))
        frame.add_ghost({to_plain(truth->root().position), truth->world_pose(),
                         truth->draw().pose.properties()});
    }
    frame.state() = {{"time", client_->time()}, {"link", link_json(worst_error)}};
    if (const auto problem = find_problem(now)) frame.state()["problem"] = *problem;
    if (selected && query.details) frame.state()["details"] = details_of(*selected);
  }

  std::future<Status> act(const Action& action) override {
    return std::visit(Overloaded{[this](const Impairment& impairment) {
                                   return at_once(link_.impair(impairment));
                                 },
                                 [this](Mode mode) {
                                   mode_ = mode;
                                   client_->set_mode(mode);
                                   return at_once({});
                                 },
                                 [this](const Shove& shove) { return send_shove(shove); },
                                 [this](const auto& command) { return send(command); }},
                      action);
  }

 private:
  bool is_connected() const { return client_->state() == ConnectionState::kConnected; }

  void advance(Instant now) {
    advanced_at_ = now;
    link_.carry(*client_, now);
    for (const Event& event : client_->events()) note(event);
    for (const Reply& reply : client_->replies()) settle(reply);
    update_witness(now);
  }

  void note(const Event& event) {
    const std::string name(event.character);
    if (event.kind == EventKind::kLeft) {
      events_.erase(name);
      models_.clear();  // Its rig may go with it, and another take that address.
      return;
    }
    const std::optional<Character> character = client_->find(name);
    if (!character) return;
    std::deque<json::Json>& recent = events_[name];
    if (recent.size() == kEventsShown) recent.pop_front();
    recent.push_back(event_json(event));
    if (event.kind != EventKind::kEntered && event.kind != EventKind::kPlayed) return;
    for (const TrackState& track : character->tracks())
      clips_by_rig_[std::string(character->rig())].emplace(track.clip);
  }

  void settle(const Reply& reply) {
    auto waiting = awaited_.extract(reply.command);
    if (waiting)
      waiting.mapped().set_value(reply.outcome.refusal ? Status(*reply.outcome.refusal) : Status());
  }

  // A client would keep it for the next connection, by when the user has forgotten it.
  std::future<Status> send(Command command) {
    if (is_connected()) return reply_to(client_->send(std::move(command)));
    return at_once(Error{ErrorCode::kUnavailable, "the view is not connected to the server"});
  }

  std::future<Status> reply_to(const Result<CommandId>& sent) {
    if (!sent) return at_once(sent.error());
    return *sent == 0 ? at_once({}) : awaited_[*sent].get_future();
  }

  // It lasts no longer than the client's connection, whose clock it follows.
  void update_witness(Instant now) {
    if (!is_connected() || (witness_ && witness_->has_ended())) witness_.reset();
    if (!witness_ && is_connected() && now >= next_witness_at_) {
      next_witness_at_ = now + kWitnessRetry;
      const Result<Token> token = token_for(settings_, "posewire-view-ghost", Role::kViewer);
      auto witness = token ? Witness::connect(*token) : token.error();
      if (witness) witness_ = *std::move(witness);
    }
    if (witness_) witness_->update(now, RoomTime(from_seconds(client_->time())));
  }

  sdk::RemoteCharacter* truth_of(const Character& character) const {
    sdk::RemoteCharacter* truth = witness_ ? witness_->find(character.name()) : nullptr;
    // For a moment after a respawn, the two connections may know the name with different rigs.
    const bool alike = truth != nullptr &&
                       truth->rig()->joints().size() == character.joints().size() &&
                       truth->rig()->properties().size() == character.properties().size();
    return alike ? truth : nullptr;
  }

  const Model& model_of(const Character& character) {
    const std::span<const JointInfo> joints = character.joints();
    return models_.try_emplace(joints.data(), character.rig(), joints, character.properties())
        .first->second;
  }

  std::future<Status> send_shove(const Shove& shove) {
    sdk::RemoteCharacter* truth = witness_ ? witness_->find(shove.character) : nullptr;
    if (truth == nullptr)
      return at_once(
          make_error(ErrorCode::kNotFound, "character {} is not in sight", quote(shove.character)));
    Result<ShovePlan> plan = plan_shove(shove, truth->rig()->rig(), overridden_joints_of(*truth));
    if (!plan) return at_once(plan.error());
    const Result<CommandId> sent = client_->send(std::move(plan->strike));
    if (sent && plan->restore) {
      // The server holds this until its tick, so the joint is restored even if the view ends.
      const double seconds = client_->stats().round_trip + ShovePlan::kLooseSeconds;
      const Tick tick = client_->newest_tick() + std::llround(seconds * client_->tick_rate());
      if (const auto later = client_->send(Batch{{*std::move(plan->restore)}, tick}); !later)
        return at_once(later.error());
    }
    return reply_to(sent);
  }

  std::optional<std::string> find_problem(Instant now) const {
    const std::string server = settings_.server.to_string();
    if (is_connected()) {
      if (now - link_.heard_at() < kWorryingSilence) return std::nullopt;
      return fmt::format("Nothing is arriving from {}.", server);
    }
    const std::optional<Error>& reason = client_->close_reason();
    if (!reason) return fmt::format("Connecting to {}.", server);
    return fmt::format("No connection to {}: {}. Trying again.", server, reason->message);
  }

  json::Json link_json(std::optional<double> error) const {
    const ClientStats stats = client_->stats();
    const Impairment& added = link_.impairment();
    // The client can only estimate its delay, while the ghost's clean link tells the server's time.
    const std::optional<double> server_time = witness_ ? witness_->server_time() : std::nullopt;
    json::Json link{
        {"connected", is_connected()},
        {"mode", mode_ == Mode::kHybrid ? "hybrid" : "joints"},
        {"added", {{"latency", added.latency}, {"jitter", added.jitter}, {"loss", added.loss}}},
        {"bytes", stats.bytes_received},
        {"delay", server_time ? *server_time - client_->time() : stats.delay},
        {"loss", stats.loss}};
    if (error) link["error"] = *error;
    return link;
  }

  json::Json details_of(const Character& character) {
    Details details(character.name(), character.tracks());
    if (sdk::RemoteCharacter* truth = truth_of(character)) {
      details.set_drivers(truth->rig()->rig(),
                          influences_at(truth->shown_timeline(), truth->time()),
                          truth->entry().ties, overridden_joints_of(*truth));
    }
    for (const json::Json& event : events_[std::string(character.name())]) details.add_event(event);
    const bool controls = settings_.role == Role::kController;
    json::Json object = std::move(details).finish();
    object["clips"] = clips_by_rig_[std::string(character.rig())];
    object["mayPlay"] = controls || (settings_.role == Role::kOwner && character.owned());
    object["mayShove"] = controls;
    return object;
  }

  RoomSettings settings_;
  json::Json about_;
  ImpairedLink link_;
  Mode mode_ = Mode::kJoints;
  std::optional<Client> client_;
  std::unique_ptr<Witness> witness_;
  Instant advanced_at_;
  Instant next_witness_at_;
  std::map<CommandId, std::promise<Status>> awaited_;

  std::map<const JointInfo*, Model> models_;              // Characters of one rig share its joints.
  std::map<std::string, std::deque<json::Json>> events_;  // By character.
  // A server names only the clips that are played.
  std::map<std::string, std::set<std::string>> clips_by_rig_;
};

}  // namespace

Result<std::unique_ptr<Source>> open_room(RoomSettings settings) {
  Result<net::UdpSocket> socket = net::UdpSocket::open_for(settings.server);
  if (!socket) return socket.error();
  auto source = std::make_unique<RoomSource>(std::move(settings), *std::move(socket));
  if (const Status connecting = source->connect(); !connecting) return connecting.error();
  return std::unique_ptr<Source>(std::move(source));
}

}  // namespace posewire::view
