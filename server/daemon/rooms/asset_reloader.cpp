#include "server/daemon/rooms/asset_reloader.h"

#include <utility>

#include "server/room/asset_pack.h"

namespace posewire::daemon {
namespace {

// Polling also sees swapped links, mounted volumes and network file systems.
constexpr Duration kWatchInterval = std::chrono::milliseconds(500);

}  // namespace

AssetReloader::AssetReloader(AssetCatalog catalog, bool watch, Rooms& rooms, Log& log,
                             Metrics& metrics)
    : catalog_(std::move(catalog)),
      watch_(watch),
      rooms_(&rooms),
      log_(&log),
      metrics_(&metrics),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

void AssetReloader::reload(std::vector<Load> sources) {
  const std::scoped_lock lock(mutex_);
  request_ = std::move(sources);
  asked_.notify_one();
}

void AssetReloader::run(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    asked_.wait_for(lock, stop, kWatchInterval, [this] { return request_.has_value(); });
    if (stop.stop_requested()) return;
    std::optional<std::vector<Load>> request = std::exchange(request_, std::nullopt);
    lock.unlock();
    if (request) {
      publish(catalog_.read_all(*std::move(request)));
    } else if (watch_) {
      publish(catalog_.read_changed());
    }
  }
}

void AssetReloader::publish(const AssetCatalog::Update& update) {
  if (!update.packs.empty()) rooms_->offer(update.packs);
  log_packs(update.packs, *log_);
  metrics_->add(Count::kAssetReloads, update.packs.size());
  for (const Error& failure : update.failures) report(failure);
}

void AssetReloader::report(const Error& failure) {
  log_->write(LogLevel::kError, "reload failed, and the old assets stay",
              {{"reason", failure.message}});
  metrics_->add(Count::kAssetReloadFailures);
}

void log_packs(const Packs& packs, Log& log) {
  for (const auto& pack : packs) {
    for (const std::string& warning : pack->warnings) {
      log.warn("an asset loaded with a warning", {{"reason", warning}});
    }
    log.info("asset loaded", {{"asset", pack->bundle.name},
                              {"rigs", static_cast<double>(pack->rigs.size())},
                              {"clips", static_cast<double>(pack->clips.size())}});
  }
}

}  // namespace posewire::daemon
