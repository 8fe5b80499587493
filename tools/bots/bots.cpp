#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>
#include <thread>

#include "common/base/error.h"
#include "common/net/socket/udp_socket.h"
#include "server/content/json/dump.h"
#include "server/support/cli/output.h"
#include "tools/bots/open_files.h"
#include "tools/bots/own_daemon.h"
#include "tools/bots/ramp.h"
#include "tools/bots/swarm.h"
#include "tools/commands.h"

namespace posewire::tools {
namespace {

using Clock = std::chrono::steady_clock;

volatile std::sig_atomic_t interrupted = 0;

// The first signal ends the run in good order, and the same one again ends the process.
void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

// Every second at first, and less often as a run goes on.
Duration progress_interval(double seconds) {
  return std::chrono::seconds(seconds < 29.5 ? 1 : 10);
}

class Bots final : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("bots")->description(
        "Run real clients against a daemon, and check all that they draw and are told");
    declare_options(app);
    app.footer(
        "It exits with 1 if the clients and the truth disagree.\n\nExamples:\n"
        "  posewire bots --clients 32 --characters 32 --seconds 20\n"
        "  posewire bots --server 127.0.0.1:40000 --key-file posewire.key --assets hero.glb");
  }

  cli::Outcome run() override {
    if (server_.has_value() != key_file_.has_value())
      return cli::wrong_call("--server and --key-file go together");
    if (!server_ && (admin_ || room_)) return cli::wrong_call("--admin and --room need --server");
    if (settings_.analog && (settings_.churn || settings_.physics))
      return cli::wrong_call("--analog goes with neither --churn nor --physics");
    settings_.room = room_.value_or(settings_.room);
    settings_.mode = mode_ == "hybrid" ? Mode::kHybrid : Mode::kJoints;
    if (ramp_ && server_ && !admin_) return cli::wrong_call("--ramp with --server needs --admin");
    settings_.decoding = decoding_.value_or(ramp_ ? 1 : settings_.decoding);
    settings_.budget = budget_.value_or(ramp_ ? RoomOptions().max_viewer_budget : settings_.budget);

    Result<bots::Packs> packs =
        assets_.empty() ? bots::sample_packs() : bots::read_packs(assets_, import_);
    if (!packs) return packs.error();
    if (const auto parts = bots::find_parts(*packs); !parts) return parts.error();
    catch_interrupts();
    bots::allow_many_open_files();
    if (const Status found = server_ ? find_server() : start_daemon(); !found) return found;
    if (ramp_) return run_ramp(*packs);
    const Result<bots::Report> report = run_once(settings_, *packs);
    if (!report) return report.error();
    cli::print(json_ ? json::dump(as_json(*report)) + "\n" : as_table(*report));
    return verdict(*report, settings_.max_error);
  }

 private:
  Result<bots::Report> run_once(bots::Settings settings, const bots::Packs& packs) {
    settings.run_name = fmt::format("bots-{:08x}", std::random_device()());
    const auto swarm = bots::Swarm::create(std::move(settings), packs);
    if (!swarm) return swarm.error();
    const std::optional<bots::TickBuckets> before = read_ticks();
    if (const Status ran = drive(**swarm); !ran) return ran.error();
    bots::Report report = (*swarm)->report();
    if (const auto after = read_ticks())
      report.tick = bots::tick_times(before.value_or(bots::TickBuckets()), *after);
    return report;
  }

  Status run_ramp(const bots::Packs& packs) {
    bots::Ramp ramp(settings_);
    while (const std::optional<bots::Settings> settings = ramp.next()) {
      const Result<bots::Report> report = run_once(*settings, packs);
      if (interrupted != 0) break;
      // Without one good run, the cause is more likely the call than the crowd.
      if (!report && ramp.largest_held() == nullptr) return report.error();
      const std::string& fault = ramp.record(report).fault;
      cli::note(fmt::format("{} characters and {} clients: {}", settings->characters,
                            settings->clients, fault.empty() ? "held" : fault));
    }
    cli::print(json_ ? ramp.as_json() + "\n" : ramp.as_table());
    return ramp.largest_held() != nullptr ? Status() : invalid("no crowd was held");
  }

  void declare_options(CLI::App& app) {
    using cli::add_number;
    constexpr double kYear = 365 * 86400;
    constexpr cli::Range kClients{1, bots::Settings::kMostClients};
    cli::add_text(app, "--server", server_, "A running daemon [default: start one on loopback]")
        ->type_name("HOST:PORT");
    cli::add_path(app, "--key-file", key_file_, "Its key, with which to issue tokens");
    cli::add_text(app, "--admin", admin_, "Its admin address, for the time that ticks take")
        ->type_name("HOST:PORT");
    cli::add_text(app, "--room", room_, "The room to join [default: default]")->type_name("NAME");
    cli::add_path(app, "--assets", assets_,
                  "A file or folder; may be repeated [default: the samples]")
        ->type_name("PATH");
    add_number(app, "--scale", import_.scale, "Multiply their every length by this",
               {1e-9, limits::kMagnitude});
    add_number(app, "--skip-frames", import_.skip_frames, "BVH frames to drop from the start");
    add_number(app, "--clients", settings_.clients, "How many viewers", kClients);
    add_number(app, "--decoding", decoding_,
               "How many of them decode and check [default: all, or 1 with --ramp]", kClients);
    add_number(app, "--characters", settings_.characters, "How many characters",
               {1, bots::Settings::kMostCharacters});
    add_number(app, "--seconds", settings_.seconds, "How long to run", {0.1, kYear});
    cli::add_choice(app, "--mode", mode_, "What the viewers are sent", {"joints", "hybrid"});
    add_number(app, "--tolerance", settings_.tolerance, "Each viewer's", {1e-4, 1})
        ->type_name("METRES");
    add_number(app, "--motion-tolerance", settings_.motion_tolerance,
               "Each viewer's between ticks; 0 is off", {0, 1})
        ->type_name("METRES");
    add_number(app, "--budget", budget_,
               "Each viewer's most in a second [default: 262144, or 4194304 with --ramp]",
               {2000, 1e9})
        ->type_name("BYTES");
    add_number(app, "--timeout", settings_.timeout, "Silence that ends a connection", {1, 25})
        ->type_name("SECONDS");
    app.add_flag("--physics", settings_.physics,
                 "Shove one character and fell another, on any rig");
    add_number(app, "--ground", settings_.ground,
               "The room's ground [default: 0, or none with --server]",
               {-limits::kWorldExtent, limits::kWorldExtent})
        ->type_name("HEIGHT");
    add_number(app, "--gravity", settings_.gravity, "The room's gravity, downwards", {0, 1e4});
    app.add_flag("--churn", settings_.churn, "Keep replacing viewers, characters and a clip");
    app.add_flag("--analog", settings_.analog,
                 "Players on analog sticks, each client playing one of them");
    app.add_flag("--ramp", ramp_,
                 "Grow both counts, run after run, to the largest crowd that is held");
    add_number(app, "--seed", settings_.seed, "Decides what the characters do");
    add_number(app, "--max-error", settings_.max_error, "Fail if the p99 error is over this",
               {0, limits::kMagnitude})
        ->type_name("METRES");
    app.add_flag("--json", json_, "Print the report as JSON");
  }

  Status find_server() {
    const Result<Key> key = read_key_file(key_file_->string());
    if (!key) return key.error();
    const Result<net::Address> server = net::resolve(*server_);
    if (!server) return located("--server", server.error());
    if (admin_) {
      if (const auto admin = net::split_host_and_port(*admin_); !admin)
        return located("--admin", admin.error());
    }
    settings_.key = *key;
    settings_.server = server->to_string();
    return {};
  }

  Status start_daemon() {
    settings_.key = generate_key();
    settings_.ground = settings_.ground.value_or(0);
    std::vector<std::string> arguments{"--log-level=warning", "--drain=0",
                                       fmt::format("--scale={}", import_.scale),
                                       fmt::format("--skip-frames={}", import_.skip_frames)};
    for (const std::filesystem::path& path : assets_)
      arguments.push_back("--assets=" + path.string());
    const std::string config = fmt::format("[room_defaults]\nground = {}\ngravity = [0, {}, 0]\n",
                                           *settings_.ground, -settings_.gravity);
    auto daemon = bots::OwnDaemon::start(settings_.key, config, arguments);
    if (!daemon) return daemon.error();
    daemon_ = *std::move(daemon);
    settings_.server = daemon_->listen();
    admin_ = daemon_->admin();
    return {};
  }

  std::optional<bots::TickBuckets> read_ticks() const {
    if (!admin_) return std::nullopt;
    Result<bots::TickBuckets> buckets = bots::fetch_tick_buckets(*admin_);
    if (buckets) return *std::move(buckets);
    cli::note("warning: " + buckets.error().message);
    return std::nullopt;
  }

  Status drive(bots::Swarm& swarm) {
    Instant next_frame = Clock::now();
    std::optional<Instant> next_progress;
    while (!swarm.is_over()) {
      if (Status alive = daemon_ ? daemon_->check() : Status(); !alive) return alive;
      if (interrupted != 0) swarm.stop();
      const Instant now = Clock::now();
      swarm.update(now);
      if (swarm.is_playing() && !next_progress) next_progress = now + progress_interval(0);
      if (swarm.is_playing() && now >= *next_progress && !ramp_) {
        const bots::Report report = swarm.report();
        cli::note(progress_line(report));
        next_progress = std::max(*next_progress + progress_interval(report.seconds), now);
      }
      // Like a game, it skips the frames that it is too late for.
      next_frame = std::max(next_frame + bots::Swarm::kFrame, Clock::now());
      std::this_thread::sleep_until(next_frame);
    }
    return swarm.status();
  }

  std::optional<std::string> server_;
  std::optional<std::filesystem::path> key_file_;
  std::optional<std::string> admin_;
  std::optional<std::string> room_;
  std::vector<std::filesystem::path> assets_;
  formats::ImportOptions import_;
  std::string mode_ = "joints";
  std::optional<std::size_t> decoding_;
  std::optional<std::uint32_t> budget_;
  bool ramp_ = false;
  bool json_ = false;
  bots::Settings settings_;
  std::unique_ptr<bots::OwnDaemon> daemon_;
};

}  // namespace

std::unique_ptr<cli::Command> bots_command() {
  return std::make_unique<Bots>();
}

}  // namespace posewire::tools
