#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/daemon/admin/admin_api.h"
#include "server/daemon/fleet/agones.h"
#include "server/daemon/rooms/asset_reloader.h"
#include "server/daemon/rooms/recording_keeper.h"

namespace posewire::daemon {

// All that the settings name, looked up and read. Making one is the whole of --check-config.
struct Resources {
  static Result<Resources> gather(Settings settings);

  Settings settings;
  net::Address listen;
  net::Address admin;
  std::vector<net::Address> advertise;
  std::optional<WebSocketServer::Options> websocket;
  std::optional<Key> key;
  std::optional<AdminSecret> secret;
  AssetCatalog catalog;
  Packs packs;
};

// posewired without its command line and signals. It serves from start() until it is destroyed,
// when viewers are told why.
class Daemon {
 public:
  // `log` must outlive it.
  static Result<std::unique_ptr<Daemon>> start(Resources resources, Log& log);
  ~Daemon();

  net::Address listen_address() const { return listener_->bound(); }
  net::Address admin_address() const { return http_->address(); }
  std::optional<net::Address> websocket_address() const;
  Rooms& rooms() { return rooms_; }

  // Returns at once, and reads the files on another thread.
  void reload(std::vector<Load> assets) { reloader_->reload(std::move(assets)); }
  void fail_reload(const Error& reason) { reloader_->report(reason); }
  // Reads the files of TLS again, if there are any. If they fail, the old ones stay.
  void reload_certificate();
  // Whether its fleet has no more use for it.
  bool has_finished() const { return agones_ && agones_->has_finished(); }

 private:
  Daemon(Settings settings, Log& log);

  Status open(Resources resources);
  void advertise(std::vector<net::Address> addresses);
  void share_temporary_key(const Key& key);

  Settings settings_;
  Log* log_;
  Metrics metrics_;
  Rooms rooms_;
  std::unique_ptr<TemporaryKeyFile> key_file_;
  std::unique_ptr<Listener> listener_;
  std::unique_ptr<AssetReloader> reloader_;
  std::unique_ptr<RecordingKeeper> keeper_;
  std::unique_ptr<AdminApi> api_;
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<Agones> agones_;
};

}  // namespace posewire::daemon
