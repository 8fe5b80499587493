#include "tools/view/room_source.h"

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "common/base/error.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "tools/view/auditions.h"
#include "tools/view/clip_lists.h"
#include "tools/view/constraints.h"
#include "tools/view/custom_shapes.h"
#include "tools/view/details.h"
#include "tools/view/room_link.h"
#include "tools/view/shover.h"
#include "tools/view/solids_copy.h"
#include "tools/view/wardrobe.h"

namespace posewire::view {
namespace {

constexpr Duration kLongestFrame = std::chrono::milliseconds(20);
constexpr Duration kWorryingSilence = std::chrono::seconds(2);
constexpr int kTimeoutSeconds = 5;
constexpr std::uint32_t kBudget = 4 << 20;  // Enough for a crowd at every tick.
constexpr wire::Preferences kAsAGame{.budget = kBudget};
constexpr wire::Preferences kTruest{Mode::kHybrid, 0.0001, kBudget};
// A ghost that is nearer than this to its character would only be clutter.
constexpr double kVisibleError = 0.01;

RoomLink::IssueToken tokens_for(const RoomSettings& settings, std::string name, Role role) {
  return [settings, name = std::move(name), role] {
    return issue_token(settings.key, {.server = settings.server.to_string(),
                                      .room = settings.room,
                                      .name = name,
                                      .role = role,
                                      .timeout = kTimeoutSeconds});
  };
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

// It has two connections. Its own is a game's, and is what the page shows and impairs. The witness
// stands for the server: nothing is added to its link, it evaluates the clips itself, and the rest
// comes at the finest tolerance. A full room may have no seat for that one.
class RoomSource final : public Source {
 public:
  RoomSource(RoomSettings settings, Wardrobe wardrobe, net::UdpSocket own, net::UdpSocket witness)
      : settings_(std::move(settings)),
        wardrobe_(std::move(wardrobe)),
        own_(std::move(own), settings_.server,
             tokens_for(settings_, settings_.name, settings_.role), kAsAGame),
        witness_(std::move(witness), settings_.server,
                 tokens_for(settings_, "posewire-view-ghost",
                            is_controller() ? Role::kController : Role::kViewer),
                 kTruest) {}

  // While a page keeps up with its display, its frames are the client's and this adds none.
  Duration update(Instant now) override {
    wardrobe_.update(now);
    if (now >= advanced_at_ + kLongestFrame) advance(now);
    return advanced_at_ + kLongestFrame - now;
  }

  void show(const Query& query, Instant now, Frame& frame) override {
    advance(now);
    about_ = {{"kind", "room"},
              {"title", settings_.room},
              {"server", settings_.server.to_string()},
              {"warnings", wardrobe_.warnings()}};
    frame.set_about(about_);
    const std::optional<double> error = add_characters(query, now, frame);
    json::Json& state = frame.state() = {{"time", to_seconds(own_.time())},
                                         {"link", link_json(error)},
                                         {"remarks", remarks_on(query)}};
    if (const auto problem = find_problem(now)) state["problem"] = *problem;
    if (query.solids) {
      solids_.refresh(quickest(), now);
      state["solids"] = solids_.version();
    }
    if (sdk::RemoteCharacter* selected = own_.find(query.character);
        selected != nullptr && query.details)
      state["details"] = details_of(*selected, now);
  }

  Result<std::string> fetch(const Wanted& wanted) override {
    using Content = Result<std::string>;
    return std::visit(
        Overloaded{
            [&](const MeshWanted& mesh) { return content_of(wardrobe_.find_mesh(mesh.id)); },
            [&](const SolidsWanted&) { return Content(solids_.triangles()); },
            [&](const ClipsWanted& clips) { return Content(json::dump(clips_.json(clips.rig))); },
            [&](const EventsWanted&) { return Source::fetch(wanted); }},
        wanted);
  }

  std::future<Status> act(const Action& action) override {
    const auto outcome = std::make_shared<std::promise<Status>>();
    const auto done = [outcome](const Status& status) { outcome->set_value(status); };
    if (is_leaving_) return at_once(Error{ErrorCode::kUnavailable, "the view is closing"});
    std::visit(Overloaded{[&](const Impairment& added) { done(own_.path().impair(added)); },
                          [&](Mode mode) {
                            own_.set_mode(mode);
                            done({});
                          },
                          [&](const Play& play) { audition(play, done); },
                          [&](const Stop& stop) { auditions_.stop(own_, stop, done); },
                          [&](const Shove& shove) { send_shove(shove, done); },
                          [&](const Cue&) {
                            done(Error{ErrorCode::kConflict, "a room's machines are the game's"});
                          }},
               action);
    return outcome->get_future();
  }

  bool tidy_up() override {
    is_leaving_ = true;
    static_cast<void>(own_.path().impair({}));
    auditions_.hurry();
    shover_.hurry();
    return auditions_.is_idle() && shover_.is_idle();
  }

 private:
  bool is_controller() const { return settings_.role == Role::kController; }

  // For queries and shoves, which should neither wait on the sliders nor show in the plots.
  RoomLink& quickest() { return witness_.is_connected() ? witness_ : own_; }

  void advance(Instant now) {
    advanced_at_ = now;
    own_.update(now);
    for (const Event& event : own_.events()) note(event);
    if (own_.is_connected()) {
      witness_.update(now, own_.time());
    } else {
      witness_.disconnect();  // It follows that connection's clock.
      solids_.forget_revision();
    }
    auditions_.update(own_, now);
    shover_.update(quickest(), now);
  }

  void note(const Event& event) {
    const std::string name(event.character);
    if (event.kind == EventKind::kLeft) {
      events_.erase(name);
      shapes_.forget(name);
      return;
    }
    sdk::RemoteCharacter* character = own_.find(name);
    if (character == nullptr) return;
    std::deque<json::Json>& recent = events_[name];
    if (recent.size() == kEventsShown) recent.pop_front();
    recent.push_back(event_json(event));
    if (event.kind != EventKind::kEntered && event.kind != EventKind::kPlayed) return;
    for (const TrackState& track : character->track_states())
      clips_.note_played(character->rig()->offer().name, track);
  }

  sdk::RemoteCharacter* truth_of(const sdk::RemoteCharacter& character) const {
    sdk::RemoteCharacter* truth = witness_.find(character.entry().character);
    // For a moment after a respawn, the two connections may know the name with different rigs.
    const bool alike = truth != nullptr && truth->rig()->offer().id == character.rig()->offer().id;
    return alike ? truth : nullptr;
  }

  // Gives the worst error: of the selected character, or else of them all.
  std::optional<double> add_characters(const Query& query, Instant now, Frame& frame) {
    const bool has_selection = own_.find(query.character) != nullptr;
    std::optional<double> worst_error;
    for (const Character& handle : own_.characters()) {
      sdk::RemoteCharacter* character = own_.find(handle.name());
      if (character == nullptr) continue;
      const std::string& name = character->entry().character;
      sdk::RemoteCharacter* truth = truth_of(*character);
      const Model& model = wardrobe_.model_of(handle.rig(), character->rig()->bind_target()->rig);
      const room::HitShapes* custom = query.shapes && is_controller()
                                          ? shapes_.find(quickest(), *character, name, now)
                                          : nullptr;
      std::vector<anim::Constraint> constraints;
      if (query.targets) constraints = constraints_of(truth != nullptr ? *truth : *character);
      frame.add_character(name, model,
                          {character->root(), character->draw().pose,
                           custom != nullptr ? custom : query.shapes_of(model), constraints});
      if (truth == nullptr) continue;

      const double error = worst_distance(character->world_pose(), truth->world_pose());
      const bool is_selected = name == query.character;
      if (is_selected || !has_selection) worst_error = std::max(worst_error.value_or(0), error);
      if (query.ghosts && (is_selected || error > kVisibleError))
        frame.add_ghost({truth->root(), truth->draw().pose});
    }
    return worst_error;
  }

  void audition(const Play& play, const RoomLink::Replied& done) {
    const sdk::RemoteCharacter* character = own_.find(play.character);
    const bool is_endless =
        character != nullptr && clips_.is_endless(character->rig()->offer().name, play.clip);
    auditions_.play(own_, play, is_endless, done);
  }

  void send_shove(const Shove& shove, const RoomLink::Replied& done) {
    const sdk::RemoteCharacter* character = own_.find(shove.character);
    if (character == nullptr) {
      return done(
          make_error(ErrorCode::kNotFound, "character {} is not in sight", quote(shove.character)));
    }
    shover_.shove(quickest(), shove, character->rig()->bind_target()->rig, done);
  }

  std::optional<std::string> find_problem(Instant now) const {
    const std::string server = settings_.server.to_string();
    if (own_.is_connected()) {
      if (now - own_.path().heard_at() < kWorryingSilence) return std::nullopt;
      return fmt::format("Nothing is arriving from {}.", server);
    }
    const std::optional<Error>& reason = own_.close_reason();
    if (!reason) return fmt::format("Connecting to {}.", server);
    return fmt::format("No connection to {}: {}. Trying again.", server, reason->message);
  }

  // Why something that the page asked to see is not in the picture.
  std::vector<std::string> remarks_on(const Query& query) const {
    std::vector<std::string> remarks;
    if (!own_.is_connected()) return remarks;
    if (const std::optional<Error>& reason = witness_.close_reason()) {
      remarks.push_back(fmt::format("The ghost has no connection: {}.", reason->message));
      if (query.targets && own_.mode() != Mode::kHybrid)
        remarks.emplace_back("Switch to hybrid to see IK targets.");
    }
    if (query.shapes && !is_controller())
      remarks.emplace_back("Only a controller is told of the hit shapes that the game has set.");
    if (query.solids && !solids_.remark().empty()) remarks.push_back(solids_.remark());
    return remarks;
  }

  json::Json link_json(std::optional<double> error) const {
    const ClientStats stats = own_.stats();
    const Impairment& added = own_.path().impairment();
    // The client can only estimate its delay, while the ghost's clean link tells the server's time.
    const std::optional<double> server_time = witness_.server_time();
    json::Json link{
        {"connected", own_.is_connected()},
        {"mode", own_.mode() == Mode::kHybrid ? "hybrid" : "joints"},
        {"added", {{"latency", added.latency}, {"jitter", added.jitter}, {"loss", added.loss}}},
        {"bytes", stats.bytes_received},
        {"delay", server_time ? *server_time - to_seconds(own_.time()) : stats.delay},
        {"loss", stats.loss}};
    if (error) link["error"] = *error;
    return link;
  }

  json::Json details_of(sdk::RemoteCharacter& character, Instant now) {
    const std::string& name = character.entry().character;
    Details details(name, character.track_states());
    // What drives a joint is known only to a connection that has the clips.
    sdk::RemoteCharacter* truth = truth_of(character);
    if (truth == nullptr && own_.mode() == Mode::kHybrid) truth = &character;
    if (truth != nullptr && truth->shown_timeline().has_curves_at(truth->time())) {
      const anim::Rig& rig = truth->rig()->rig();
      const state::Timeline& timeline = truth->shown_timeline();
      const Ties ties = truth->entry().ties;
      details.set_drivers(rig, influences_at(timeline, truth->time()), ties,
                          find_overridden(rig, timeline, truth->time(), ties, truth->draw().pose));
    }
    for (const json::Json& event : events_[name]) details.add_event(event);

    json::Json object = std::move(details).finish();
    for (json::Json& track : object["tracks"])
      track["isOwn"] = Auditions::is_own(track["name"].get_ref<const std::string&>());
    object["clips"] = clips_.refresh(quickest(), character.rig()->offer().name, now);
    object["mayPlay"] =
        is_controller() || (settings_.role == Role::kOwner && Character(character).owned());
    object["mayShove"] = is_controller();
    return object;
  }

  RoomSettings settings_;
  Wardrobe wardrobe_;
  json::Json about_;
  Auditions auditions_;
  Shover shover_;
  ClipLists clips_;
  CustomShapes shapes_;
  SolidsCopy solids_;
  std::map<std::string, std::deque<json::Json>> events_;  // By character.

  RoomLink own_;
  RoomLink witness_;
  Instant advanced_at_;
  bool is_leaving_ = false;
};

}  // namespace

Result<std::unique_ptr<Source>> open_room(RoomSettings settings) {
  if (const Result<Token> token = tokens_for(settings, settings.name, settings.role)(); !token)
    return token.error();
  Result<Wardrobe> wardrobe = Wardrobe::open(settings.assets);
  if (!wardrobe) return wardrobe.error();
  Result<net::UdpSocket> own = net::UdpSocket::open_for(settings.server);
  if (!own) return own.error();
  Result<net::UdpSocket> witness = net::UdpSocket::open_for(settings.server);
  if (!witness) return witness.error();
  return std::unique_ptr<Source>(std::make_unique<RoomSource>(
      std::move(settings), *std::move(wardrobe), *std::move(own), *std::move(witness)));
}

}  // namespace posewire::view
