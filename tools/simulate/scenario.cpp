#include "tools/simulate/scenario.h"

#include <posewire/v1/scenario.pb.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "common/commands/commands.h"
#include "common/files/files.h"
#include "server/content/formats/text.h"
#include "server/content/json/proto_json.h"

namespace posewire::sim {
namespace {

// A scenario's times count from its start, and the room's clock need not.
void start_times_at(RoomTime start, Command& command) {
  const auto shift = [&](std::optional<double>& first, std::optional<double>& second) {
    if (first) *first += to_seconds(start);
    if (second) *second += to_seconds(start);
  };
  if (auto* ray = std::get_if<Raycast>(&command)) shift(ray->time, ray->drawn_at);
  if (auto* sweep = std::get_if<Sweep>(&command)) shift(sweep->from, sweep->to);
}

using Message = v1::Scenario;

// Even frames would be measured on the ticks of a 60 Hz room, where interpolation has no error. A
// later start would not help, nor a slightly different frame rate at every tick rate, because the
// playout clock follows both. With this much, frames wander across a 60 Hz tick in about a second.
constexpr Duration kFrameJitter = std::chrono::milliseconds(2);

// Reads one file, and keeps its first fault.
class Reader {
 public:
  Reader(std::filesystem::path folder, std::vector<std::string> warnings)
      : folder_(std::move(folder)), scenario_{.warnings = std::move(warnings)} {}

  Result<Scenario> read(const Message& in) {
    read_room(in);
    for (int index = 0; index < in.assets_size(); ++index)
      read_asset(in.assets(index), fmt::format("assets[{}]", index));
    for (int index = 0; index < in.viewers_size(); ++index)
      read_viewer(in.viewers(index), fmt::format("viewers[{}]", index));
    for (int index = 0; index < in.steps_size(); ++index)
      read_step(in.steps(index), fmt::format("steps[{}]", index));
    for (int index = 0; index < in.probes_size(); ++index) {
      const std::string place = fmt::format("probes[{}]", index);
      const RoomTime probe = time(place, in.probes(index));
      if (is_within_run(place, probe)) scenario_.probes.push_back(probe);
    }
    std::ranges::sort(scenario_.probes);
    if (!status_) return status_.error();
    return std::move(scenario_);
  }

 private:
  void require(std::string_view place, const Status& status) {
    if (status_ && !status) status_ = located(place, status.error());
  }

  Duration seconds(std::string_view place, double value, double most = limits::kSeconds) {
    if (value >= 0 && value <= most) return from_seconds(value);
    require(place, invalid("{:g} is not from 0 to {:g} seconds", value, most));
    return {};
  }

  RoomTime time(std::string_view place, double value) {
    return scenario_.world.start + seconds(place, value);
  }

  bool is_within_run(std::string_view place, RoomTime when) {
    if (when <= scenario_.end + TickRate::kSlack) return true;
    scenario_.warnings.push_back(fmt::format("{} is after the duration, so it is left out", place));
    return false;
  }

  std::vector<Outage> read_spans(const google::protobuf::RepeatedPtrField<Message::Outage>& in,
                                 const std::string& place) {
    std::vector<Outage> spans;
    for (const Message::Outage& span : in) {
      spans.push_back(
          {World::instant_of(time(place, span.from())), World::instant_of(time(place, span.to()))});
      if (span.to() < span.from()) require(place, invalid("one ends before it starts"));
    }
    return spans;
  }

  void read_room(const Message& in) {
    if (!in.has_duration()) require("duration", invalid("it is required"));
    World::Setup& world = scenario_.world;
    world.start = RoomTime(seconds("start_time", in.start_time(), 1e9));
    scenario_.end = time("duration", in.duration());
    world.stalls = read_spans(in.stalls(), "stalls");
    if (in.has_seed()) world.seed = in.seed();
    if (in.has_tick_rate())
      world.room.tick_rate = static_cast<int>(std::min(in.tick_rate(), 1U << 30));
    if (in.has_threads()) world.room.threads = in.threads();
    if (in.has_ground()) world.room.ground = in.ground();
    if (in.gravity_size() == 3) {
      world.room.gravity = {in.gravity(0), in.gravity(1), in.gravity(2)};
    } else if (in.gravity_size() != 0) {
      require("gravity", invalid("it needs 3 numbers, not {}", in.gravity_size()));
    }
    world.room.max_viewer_budget = 1'000'000'000;
    if (status_) status_ = room::check(world.room);
  }

  Result<Command> convert(const v1::Command& message) const {
    Result<Command> command = wire::from_message(message);
    Load* load = command ? std::get_if<Load>(&*command) : nullptr;
    if (load != nullptr && !load->path.empty()) load->path = (folder_ / load->path).string();
    SetSolid* solid = command ? std::get_if<SetSolid>(&*command) : nullptr;
    if (solid != nullptr && !solid->path.empty()) solid->path = (folder_ / solid->path).string();
    return command;
  }

  void read_asset(const v1::Load& in, const std::string& place) {
    v1::Command message;
    *message.mutable_load() = in;
    Command command = *convert(message);
    require(place, check_command(command));
    scenario_.assets.push_back(std::get<Load>(std::move(command)));
  }

  LinkSettings read_link(const Message::Link& in, const std::string& place) {
    LinkSettings link{.delay = seconds(place + ".rtt", in.rtt()) / 2,
                      .jitter = seconds(place + ".jitter", in.jitter()),
                      .loss = in.loss(),
                      .duplicate = in.duplicate(),
                      .bandwidth = in.bandwidth()};
    if (in.has_burst()) link.burst = in.burst();
    if (in.has_queue()) link.queue_bytes = in.queue();
    link.mtu = in.mtu();
    link.outages = read_spans(in.outages(), place + ".outages");
    require(place, check(link));
    return link;
  }

  void read_viewer(const Message::Viewer& in, const std::string& place) {
    require(place, check_name("viewer", in.name()));
    if (in.name() == "server") require(place, invalid("the name 'server' is taken, in the output"));
    if (!viewer_names_.insert(in.name()).second)
      require(place, invalid("two viewers are named {}", quote(in.name())));
    if (!Message::Viewer::Role_IsValid(in.role()) || !Message::Viewer::Mode_IsValid(in.mode())) {
      return require(place, invalid("its role or mode is not a known one"));
    }
    constexpr std::array kRoles{Role::kOwner, Role::kViewer, Role::kController};
    World::PeerSetup setup{.name = in.name(),
                           .role = kRoles.at(static_cast<std::size_t>(in.role())),
                           .client = {.mode = static_cast<Mode>(in.mode())},
                           .link = read_link(in.link(), place + ".link"),
                           .frame_jitter = kFrameJitter,
                           .sleeps = read_spans(in.sleeps(), place + ".sleeps")};
    for (const double at : in.link().rebinds())
      setup.rebinds.push_back(time(place + ".link.rebinds", at));
    ClientOptions& client = setup.client;
    if (in.has_tolerance()) client.tolerance = in.tolerance();
    if (in.has_motion_tolerance()) client.motion_tolerance = in.motion_tolerance();
    if (in.has_budget()) client.budget = in.budget();
    require(place,
            wire::check({client.mode, client.tolerance, client.budget, client.motion_tolerance}));
    scenario_.viewers.push_back({time(place + ".join_at", in.join_at()), std::move(setup)});
  }

  void read_step(const Message::Step& in, const std::string& place) {
    v1::Command message;
    wire::parse_quietly(bytes_of(in.SerializeAsString()), message);
    if (message.kind_case() == v1::Command::KIND_NOT_SET) {
      require(place, invalid("it has no command"));
    }
    if (!in.by().empty() && !viewer_names_.contains(in.by())) {
      const std::vector<std::string_view> known(viewer_names_.begin(), viewer_names_.end());
      require(place + ".by", unknown_name("viewer", in.by(), known));
    }
    Scenario::Step step{time(place + ".at", in.at()), in.by(), convert(message), in.predict()};
    if (in.predict() && (in.by().empty() || !message.has_play()))
      require(place + ".predict", invalid("it needs a play, and a viewer to be `by`"));
    if (step.command) start_times_at(scenario_.world.start, *step.command);
    if (!is_within_run(place, step.at)) step.at = kNever;
    scenario_.steps.push_back(std::move(step));
  }

  std::filesystem::path folder_;
  Scenario scenario_;
  std::set<std::string> viewer_names_;
  Status status_;
};

Result<Scenario> read_unlocated(const std::filesystem::path& file) {
  const Result<Bytes> bytes = read_file(file);
  if (!bytes) return bytes.error();
  formats::Warnings warnings;
  const std::string text = formats::decode_text(*bytes, warnings);
  const Result<std::string> binary = json::to_binary("Scenario", bytes_of(text));
  if (!binary) return binary.error();
  Message message;
  if (!wire::parse_quietly(bytes_of(*binary), message)) return invalid("a string is not UTF-8");
  return Reader(file.parent_path(), warnings.lines(file.string())).read(message);
}

}  // namespace

Result<Scenario> read_scenario(const std::filesystem::path& file) {
  Result<Scenario> scenario = read_unlocated(file);
  if (!scenario) return located(printable(file.string()), scenario.error());
  return scenario;
}

}  // namespace posewire::sim
