#include "server/daemon/daemon.h"

#include <utility>

#include "common/base/error.h"

namespace posewire::daemon {
namespace {

Status look_up(std::string_view setting, const std::string& text, net::Address& out) {
  const Result<net::Address> address = net::resolve(text);
  if (!address) return located(setting, address.error());
  out = *address;
  return {};
}

Status look_up_addresses(const Settings& settings, Resources& out) {
  for (const std::string& text : settings.advertise) {
    net::Address& address = out.advertise.emplace_back();
    if (Status found = look_up("advertise", text, address); !found) return found;
    if (address.is_wildcard()) {
      return invalid("advertise: no client can connect to {}", address.to_string());
    }
  }
  if (Status found = look_up("listen", settings.listen, out.listen); !found) return found;
  return look_up("admin", settings.admin, out.admin);
}

Status read_secrets(const Settings& settings, Resources& out) {
  if (!settings.key_file.empty()) {
    const Result<Key> key = read_key_file(settings.key_file);
    if (!key) return key.error();
    out.key = *key;
  }
  if (!settings.admin_secret_file.empty()) {
    const Result<AdminSecret> secret = AdminSecret::read(settings.admin_secret_file);
    if (!secret) return secret.error();
    out.secret = *secret;
  }
  return {};
}

Status prepare_websocket(const WebSocketSettings& settings, Resources& out) {
  if (const Status valid = check(settings); !valid) return located("websocket", valid.error());
  if (settings.listen.empty()) return {};
  WebSocketServer::Options options{.origins = settings.origins,
                                   .time_for_token = from_seconds(settings.timeout)};
  if (Status found = look_up("websocket", settings.listen, options.local); !found) return found;
  if (!settings.certificate_file.empty()) {
    Result<Certificate> read = read_certificate(settings.certificate_file, settings.key_file);
    if (!read) return read.error();
    options.certificate = *std::move(read);
  }
  out.websocket = std::move(options);
  return {};
}

}  // namespace

Result<Resources> Resources::gather(Settings settings) {
  Resources resources;
  if (const Status found = look_up_addresses(settings, resources); !found) return found.error();
  if (const Status read = read_secrets(settings, resources); !read) return read.error();
  if (const Status fit = prepare_websocket(settings.websocket, resources); !fit) return fit.error();
  if (!settings.recordings.empty()) {
    if (const Status fit = check_recordings_folder(settings.recordings); !fit) return fit.error();
  }
  AssetCatalog::Update assets = resources.catalog.read_all(settings.assets);
  if (!assets.failures.empty()) return assets.failures.front();
  resources.packs = std::move(assets.packs);
  resources.settings = std::move(settings);
  return resources;
}

Daemon::Daemon(Settings settings, Log& log)
    : settings_(std::move(settings)), log_(&log), rooms_(settings_, log, metrics_) {}

Daemon::~Daemon() {
  // First, because rooms send through the listener and requests wait on rooms.
  rooms_.close_all({ErrorCode::kUnavailable, "the server is shutting down"});
}

Result<std::unique_ptr<Daemon>> Daemon::start(Resources resources, Log& log) {
  std::unique_ptr<Daemon> daemon(new Daemon(resources.settings, log));
  if (const Status opened = daemon->open(std::move(resources)); !opened) return opened.error();
  return daemon;
}

Status Daemon::open(Resources resources) {
  Result<net::UdpSocket> socket =
      net::UdpSocket::bind(resources.listen, static_cast<int>(settings_.socket_buffer));
  if (!socket) return socket.error();
  const Key key = resources.key ? *resources.key : generate_key();
  Listener::Setup setup{*std::move(socket), key, settings_.max_connections};
  if (resources.websocket) {
    auto websockets = WebSocketServer::bind(*std::move(resources.websocket));
    if (!websockets) return websockets.error();
    setup.websockets = *std::move(websockets);
  }
  listener_ = std::make_unique<Listener>(std::move(setup), rooms_, *log_, metrics_);

  api_ = std::make_unique<AdminApi>(AdminApi::Setup{&settings_, key, resources.secret, &rooms_,
                                                    listener_.get(), log_, &metrics_});
  // Before any request can open a room.
  rooms_.offer(resources.packs);
  for (const auto& [name, room] : settings_.rooms) {
    if (const auto opened = rooms_.open(name, room); !opened) return opened.error();
  }
  auto http =
      HttpServer::start(resources.admin, from_seconds(settings_.admin_timeout),
                        [this](const HttpRequest& request) { return api_->handle(request); });
  if (!http) return http.error();
  http_ = *std::move(http);

  log_packs(resources.packs, *log_);

  reloader_ = std::make_unique<AssetReloader>(std::move(resources.catalog), settings_.watch, rooms_,
                                              *log_, metrics_);
  if (!settings_.recordings.empty())
    keeper_ = std::make_unique<RecordingKeeper>(settings_, rooms_, *log_);
  advertise(std::move(resources.advertise));
  if (settings_.agones.port) {
    agones_ = std::make_unique<Agones>(settings_, rooms_, *listener_, *log_, metrics_);
  }

  if (!resources.key) share_temporary_key(key);
  if (!resources.secret) {
    log_->info("/v1 is off until --admin-secret-file gives it a secret");
  } else if (resources.secret->is_short()) {
    log_->warn("the admin secret is short enough to guess; `posewire keygen` makes a good one");
  }
  return {};
}

std::optional<net::Address> Daemon::websocket_address() const {
  const WebSocketServer* websockets = listener_->websockets();
  return websockets != nullptr ? std::optional(websockets->address()) : std::nullopt;
}

void Daemon::reload_certificate() {
  const WebSocketSettings& files = settings_.websocket;
  if (listener_->websockets() == nullptr || files.certificate_file.empty()) return;
  Result<Certificate> read = read_certificate(files.certificate_file, files.key_file);
  if (!read) {
    return log_->write(LogLevel::kError, "the old certificate stays",
                       {{"reason", read.error().message}});
  }
  listener_->websockets()->use_certificate(*std::move(read));
  log_->info("reloaded the certificate");
}

void Daemon::advertise(std::vector<net::Address> addresses) {
  const net::Address bound = listener_->bound();
  for (net::Address& address : addresses) {
    if (address.port() == 0) address = address.with_port(bound.port());
  }
  // In a fleet, the address comes from the server's record.
  if (addresses.empty() && !settings_.agones.port) addresses = reachable_addresses(bound);
  log_->info("listening", {{"listen", bound.to_string()}, {"admin", admin_address().to_string()}});
  if (const std::optional<net::Address> address = websocket_address()) {
    const char* scheme = settings_.websocket.certificate_file.empty() ? "ws://" : "wss://";
    log_->info("listening for browsers", {{"url", scheme + address->to_string()}});
  }
  for (const net::Address& address : addresses) {
    if (address != bound) log_->info("tokens may name", {{"server", address.to_string()}});
  }
  listener_->advertise(std::move(addresses));
}

void Daemon::share_temporary_key(const Key& key) {
  auto file = TemporaryKeyFile::write(key);
  if (!file) {
    return log_->warn("no --key-file and nowhere to write one, so only /v1 can issue tokens",
                      {{"reason", file.error().message}});
  }
  key_file_ = *std::move(file);
  const std::vector<net::Address> addresses = listener_->advertised();
  log_->info(
      "no --key-file, so this run has a key of its own",
      {{"for_a_token",
        fmt::format("posewire token --key-file {} --server {} --room {} --name guest",
                    key_file_->path(), addresses.empty() ? "HOST:PORT" : addresses[0].to_string(),
                    settings_.rooms.empty() ? "ROOM" : settings_.rooms.begin()->first)}});
}

}  // namespace posewire::daemon
