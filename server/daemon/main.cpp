// posewired's command line and signals.
#include <pthread.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>

#include "common/base/error.h"
#include "common/base/limits.h"
#include "server/content/json/dump.h"
#include "server/daemon/daemon.h"
#include "server/daemon/pause.h"
#include "server/support/cli/command.h"
#include "server/support/cli/output.h"

namespace posewire::daemon {
namespace {

// What is left for closing once the drain is over.
constexpr Duration kTimeToClose = std::chrono::seconds(5);

// In the order of LogLevel.
constexpr std::array<std::string_view, 4> kLevels{"debug", "info", "warning", "error"};

// Takes signals one at a time on the thread that made it, which must come before any other.
class Signals {
 public:
  // Until hold_stops() there is nothing to drain, so a stop ends the process. A reload waits.
  Signals() {
    std::signal(SIGPIPE, SIG_IGN);
    for (const int number : {SIGTERM, SIGINT}) {
      std::signal(number, [](int /*number*/) { std::_Exit(EXIT_SUCCESS); });
    }
    sigemptyset(&awaited_);
    hold(SIGHUP);
  }

  void hold_stops() {
    hold(SIGTERM);
    hold(SIGINT);
  }

  // Waits for a moment, and returns 0 if none comes.
  int next() const {
    const timespec moment{.tv_nsec = 50'000'000};
    return std::max(sigtimedwait(&awaited_, nullptr, &moment), 0);
  }

  static bool means_stop(int number) { return number == SIGTERM || number == SIGINT; }

 private:
  void hold(int number) {
    sigaddset(&awaited_, number);
    pthread_sigmask(SIG_BLOCK, &awaited_, nullptr);
  }

  sigset_t awaited_{};
};

// Until the viewers have left, the time is up, or a second signal comes.
void drain(Rooms& rooms, double seconds, const Signals& signals, Log& log) {
  rooms.begin_drain();
  log.info("draining", {{"seconds", seconds}});
  const Instant deadline = Instant::clock::now() + from_seconds(seconds);
  while (rooms.levels().viewers > 0 && Instant::clock::now() < deadline) {
    if (Signals::means_stop(signals.next())) return;
  }
}

std::string ready_line(const Daemon& daemon) {
  nlohmann::ordered_json addresses{{"listen", daemon.listen_address().to_string()},
                                   {"admin", daemon.admin_address().to_string()}};
  if (const auto websocket = daemon.websocket_address())
    addresses["websocket"] = websocket->to_string();
  return json::dump(addresses) + "\n";
}

template <typename T>
void overwrite(T& setting, const std::optional<T>& flag) {
  if (flag) setting = *flag;
}

class Posewired final : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("posewired")
        ->description("The Posewire server: it animates rooms and streams them to viewers.");
    declare_settings(app);
    declare_websocket(app);
    for (CLI::Option* option : app.get_options()) {
      if (option != app.get_help_ptr() && option != app.get_version_ptr())
        option->envname(variable_for(option->get_name()));
    }
    cli::add_number(app, "--agones-port", agones_port_,
                    "Be an Agones game server, whose sidecar is on this port", {1, 65535})
        ->type_name("PORT")
        ->envname("AGONES_SDK_HTTP_PORT");
    app.add_flag("--check-config", check_only_, "Read the settings, keys and assets, and exit");
    app.footer(
        "A flag outranks its variable, and both outrank the file. Once it is ready it "
        "prints its addresses\nas one line of JSON. SIGHUP reloads the assets; SIGTERM "
        "and SIGINT drain it.\n\nExample:\n  posewired --assets examples/assets");
  }

  cli::Outcome run() override { return check_only_ ? check() : serve(); }

 private:
  void declare_settings(CLI::App& app) {
    using cli::add_choice, cli::add_number, cli::add_path, cli::add_text;
    add_path(app, "--config", config_, "A TOML file of settings");
    add_path(app, "--assets", assets_, "A file or folder of rigs and clips; may be repeated")
        ->type_name("PATH");
    add_number(app, "--scale", import_.scale, "Multiply every length in --assets by this",
               {1e-9, limits::kMagnitude});
    add_number(app, "--skip-frames", import_.skip_frames,
               "BVH frames to drop from the start of --assets");
    app.add_flag("--bare-poses-are-placeholders", import_.bare_poses_are_placeholders,
                 "In a Lua module, poses that only hold their children key nothing");
    app.add_flag("--watch", watch_, "Reload asset files when they change");
    add_path(app, "--recordings", recordings_, "The folder in which rooms may be recorded")
        ->type_name("FOLDER");
    add_path(app, "--key-file", key_file_, "From `posewire keygen` [default: a key for this run]");
    add_text(app, "--listen", listen_, "For viewers, over UDP [default: 127.0.0.1:40000]")
        ->type_name("HOST:PORT");
    app.add_option("--advertise", advertise_,
                   "The address that tokens name, if not --listen; may be repeated")
        ->type_name("HOST:PORT")
        ->delimiter(',');
    add_text(app, "--admin", admin_, "For HTTP [default: 127.0.0.1:40080]")->type_name("HOST:PORT");
    add_path(app, "--admin-secret-file", secret_file_, "Holds the secret that turns /v1 on");
    add_number(app, "--tick-rate", tick_rate_,
               "Ticks a second, unless a room sets its own [default: 30]", {1, TickRate::kMax});
    add_number(app, "--max-rooms", max_rooms_, "Rooms open at once [default: 256]",
               {1, kMostRooms});
    add_number(app, "--drain", drain_, "How long viewers may stay after SIGTERM [default: 3]",
               {0, kLongestWait})
        ->type_name("SECONDS");
    add_choice(app, "--log-level", log_level_, "The least that is logged [default: info]",
               {kLevels.begin(), kLevels.end()});
    add_choice(app, "--log-format", log_format_, "Of the log on standard error [default: text]",
               {"text", "json"});
  }

  void declare_websocket(CLI::App& app) {
    cli::add_text(app, "--websocket", websocket_, "For browsers, over WebSocket [default: none]")
        ->type_name("HOST:PORT");
    app.add_option("--websocket-origin", origins_,
                   "A site whose pages may connect; may be repeated [default: any]")
        ->type_name("URL")
        ->delimiter(',');
    cli::add_path(app, "--websocket-certificate-file", certificate_file_,
                  "A PEM certificate chain, which turns TLS on");
    cli::add_path(app, "--websocket-key-file", certificate_key_file_, "That certificate's key");
  }

  cli::Outcome check() const {
    const Result<Resources> resources = gather();
    if (!resources) return resources.error();
    cli::print(fmt::format("ok: asset files {}, rooms {}\n", resources->packs.size(),
                           resources->settings.rooms.size()));
    return {};
  }

  // "--key-file" gives POSEWIRE_KEY_FILE.
  static std::string variable_for(std::string_view flag) {
    std::string name = "POSEWIRE";
    for (const char letter : flag.substr(1)) {
      name += letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
    }
    return name;
  }

  Result<Settings> read() const {
    return read_settings(config_, [this](Settings& settings) { apply_flags(settings); });
  }

  Result<Resources> gather() const {
    Result<Settings> settings = read();
    if (!settings) return settings.error();
    return Resources::gather(*std::move(settings));
  }

  void apply_flags(Settings& settings) const {
    for (const std::filesystem::path& path : assets_) {
      settings.assets.emplace_back(import_).path = path.string();
    }
    if (watch_) settings.watch = true;
    if (recordings_) settings.recordings = recordings_->string();
    if (!advertise_.empty()) settings.advertise = advertise_;
    if (key_file_) settings.key_file = key_file_->string();
    if (secret_file_) settings.admin_secret_file = secret_file_->string();
    overwrite(settings.listen, listen_);
    overwrite(settings.admin, admin_);
    overwrite(settings.room_defaults.options.tick_rate, tick_rate_);
    overwrite(settings.max_rooms, max_rooms_);
    overwrite(settings.drain, drain_);
    if (log_level_) {
      settings.log_level =
          static_cast<LogLevel>(std::ranges::find(kLevels, *log_level_) - kLevels.begin());
    }
    if (log_format_) {
      settings.log_format = *log_format_ == "json" ? LogFormat::kJson : LogFormat::kText;
    }
    settings.agones.port = agones_port_;
    apply_flags(settings.websocket);
  }

  void apply_flags(WebSocketSettings& websocket) const {
    overwrite(websocket.listen, websocket_);
    if (!origins_.empty()) websocket.origins = origins_;
    if (certificate_file_) websocket.certificate_file = certificate_file_->string();
    if (certificate_key_file_) websocket.key_file = certificate_key_file_->string();
  }

  cli::Outcome serve() const {
    Signals signals;
    Result<Resources> resources = gather();
    if (!resources) return resources.error();
    const Settings settings = resources->settings;
    signals.hold_stops();
    std::jthread watchdog;  // Declared first, so that it outlasts all that might hang.
    Log log(settings.log_level, settings.log_format);
    const Result<std::unique_ptr<Daemon>> started = Daemon::start(*std::move(resources), log);
    if (!started) return started.error();
    Daemon& daemon = **started;
    cli::print(ready_line(daemon));
    if (const Status written = cli::flush_output(); !written) return written;

    for (int signal = 0; !Signals::means_stop(signal) && !daemon.has_finished();) {
      signal = signals.next();
      if (signal == SIGHUP) reload(daemon, log);
    }
    drain(daemon.rooms(), settings.drain, signals, log);
    // A long import or a stuck room must not hold the process past its deadline.
    watchdog = std::jthread([](const std::stop_token& stop) {
      if (pause(stop, kTimeToClose)) std::_Exit(EXIT_SUCCESS);
    });
    return {};
  }

  void reload(Daemon& daemon, Log& log) const {
    daemon.reload_certificate();
    Result<Settings> settings = read();
    if (!settings) return daemon.fail_reload(settings.error());
    log.info("reloading the assets");
    daemon.reload(std::move(settings->assets));
  }

  std::optional<std::filesystem::path> config_;
  std::vector<std::filesystem::path> assets_;
  Load import_;
  bool watch_ = false;
  std::optional<std::filesystem::path> recordings_;
  std::optional<std::filesystem::path> key_file_;
  std::optional<std::string> listen_;
  std::vector<std::string> advertise_;
  std::optional<std::string> websocket_;
  std::vector<std::string> origins_;
  std::optional<std::filesystem::path> certificate_file_;
  std::optional<std::filesystem::path> certificate_key_file_;
  std::optional<std::string> admin_;
  std::optional<std::filesystem::path> secret_file_;
  std::optional<int> tick_rate_;
  std::optional<std::uint32_t> max_rooms_;
  std::optional<double> drain_;
  std::optional<std::string> log_level_;
  std::optional<std::string> log_format_;
  std::optional<std::uint16_t> agones_port_;
  bool check_only_ = false;
};

}  // namespace
}  // namespace posewire::daemon

int main(int argc, char** argv) {
  posewire::daemon::Posewired command;
  return posewire::cli::run(command, argc, argv);
}
