#include <csignal>
#include <random>
#include <thread>

#include "common/base/error.h"
#include "common/net/socket/udp_socket.h"
#include "server/content/recording/replay.h"
#include "server/support/cli/output.h"
#include "tools/asset_flags.h"
#include "tools/commands.h"
#include "tools/view/file_source.h"
#include "tools/view/read_preview.h"
#include "tools/view/recording_source.h"
#include "tools/view/room_source.h"
#include "tools/view/site.h"

namespace posewire::embedded {
std::string_view view_page();  // Empty in a build without Node.js.
}

namespace posewire::tools {
namespace {

volatile std::sig_atomic_t view_closed = 0;

class View final : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("view")->description(
        "Show a live room, an animation file or a recording in a browser");
    cli::add_path(app, "FILE", file_,
                  "A glTF, VRM, FBX, BVH, MeshCraft or Roblox file, a set, or a recording");
    cli::add_text(app, "--server", server_, "A running daemon, in place of a file")
        ->type_name("HOST:PORT");
    cli::add_path(app, "--key-file", key_file_, "Its key, with which to issue tokens");
    cli::add_text(app, "--room", room_, "The room to join [default: default]")->type_name("NAME");
    cli::add_text(app, "--name", name_, "The viewer's name [default: a random one]")
        ->type_name("NAME");
    cli::add_choice(app, "--role", role_, "What the page may do in the room [default: controller]",
                    {"viewer", "owner", "controller"});
    cli::add_path(app, "--assets", meshes_,
                  "A file or folder with the meshes of a room or a recording; may be repeated")
        ->type_name("PATH")
        ->allow_extra_args(false);
    cli::add_number(app, "--port", port_, "The page's port on 127.0.0.1; 0 takes any free one");
    rig_.declare(app);
    assets_.declare(app);
    app.footer(
        "It prints the page's address, and runs until it is interrupted.\n\nExamples:\n"
        "  posewire view hero.glb\n"
        "  posewire view walk.fbx --rig hero.glb --retarget\n"
        "  posewire view match.pwrec --assets hero.glb\n"
        "  posewire view --server 127.0.0.1:40000 --key-file posewire.key --room lobby");
  }

  cli::Outcome run() override {
    if (file_.has_value() == server_.has_value())
      return cli::wrong_call("give either a FILE or --server");
    if (server_.has_value() != key_file_.has_value())
      return cli::wrong_call("--server and --key-file go together");
    if (file_ && (room_ || name_ || role_))
      return cli::wrong_call("--room, --name and --role need --server");
    const bool is_animation_file = file_ && !recording::is_recording_file(*file_);
    if (is_animation_file && !meshes_.empty())
      return cli::wrong_call("--assets is for a room or a recording; a file has its own meshes");
    if (!is_animation_file && (rig_.is_given() || assets_.is_given()))
      return cli::wrong_call("--rig, --scale and their like are for an animation file");
    if (embedded::view_page().empty()) {
      return make_error(
          ErrorCode::kUnavailable,
          "this build has no page to show: install Node.js 18 or later and npm, and build again");
    }
    const Result<std::unique_ptr<view::Source>> source = open();
    return source ? serve(**source) : source.error();
  }

 private:
  Result<std::unique_ptr<view::Source>> open() {
    if (server_) return open_room();
    if (recording::is_recording_file(*file_)) return view::open_recording(*file_, meshes_);
    return view::open_file([this](formats::Provenance& provenance) {
      return read_preview(*file_, assets_, rig_, provenance);
    });
  }

  Result<std::unique_ptr<view::Source>> open_room() const {
    const Result<Key> key = read_key_file(key_file_->string());
    if (!key) return key.error();
    const Result<net::Address> server = net::resolve(*server_);
    if (!server) return located("--server", server.error());
    const Role role = role_ == "viewer"  ? Role::kViewer
                      : role_ == "owner" ? Role::kOwner
                                         : Role::kController;
    return view::open_room({*server, *key, room_.value_or("default"),
                            name_.value_or(fmt::format("view-{:08x}", std::random_device()())),
                            role, meshes_});
  }

  Status serve(view::Source& source) const {
    view::Site site(source, embedded::view_page());
    const auto server = daemon::HttpServer::start(
        net::Address::ipv4({127, 0, 0, 1}, port_), std::chrono::seconds(10),
        [&site](const daemon::HttpRequest& request) { return site.answer(request); });
    if (!server) return server.error();
    // The first signal ends it in good order, and the same one again ends the process.
    struct sigaction action{};
    action.sa_handler = [](int) { view_closed = 1; };
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    // A closed terminal must leave the room tidy too, unless the view runs under nohup.
    if (struct sigaction before{};
        sigaction(SIGHUP, &action, &before) == 0 && before.sa_handler == SIG_IGN)
      sigaction(SIGHUP, &before, nullptr);

    cli::print(site.url((*server)->address()) + '\n');
    if (Status printed = cli::flush_output(); !printed) return printed;
    while (view_closed == 0) std::this_thread::sleep_for(site.update());

    const Instant deadline = Instant::clock::now() + std::chrono::seconds(5);
    while (!site.tidy_up() && Instant::clock::now() < deadline)
      std::this_thread::sleep_for(site.update());
    if (!site.tidy_up())
      cli::note(
          "warning: the server did not answer, so a clip or a shove of the view's may remain");
    return {};
  }

  std::optional<std::filesystem::path> file_;
  std::optional<std::string> server_;
  std::optional<std::filesystem::path> key_file_;
  std::optional<std::string> room_;
  std::optional<std::string> name_;
  std::optional<std::string> role_;
  std::vector<std::filesystem::path> meshes_;
  std::uint16_t port_ = 0;
  RigFlags rig_;
  AssetFlags assets_;
};

}  // namespace

std::unique_ptr<cli::Command> view_command() {
  return std::make_unique<View>();
}

}  // namespace posewire::tools
