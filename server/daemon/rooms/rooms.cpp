#include "server/daemon/rooms/rooms.h"

#include <system_error>
#include <utility>

#include "common/base/error.h"
#include "server/room/asset_pack.h"

namespace posewire::daemon {
namespace {

constexpr std::size_t kLoaderThreads = 4;

// A room that has been late for this long is not just getting over a hitch.
constexpr Duration kLongestLag = std::chrono::seconds(2);

}  // namespace

Rooms::Rooms(const Settings& settings, Log& log, Metrics& metrics)
    : settings_(&settings),
      loaders_(kLoaderThreads),
      services_{&log, &metrics, &loaders_, settings.recordings} {}

void Rooms::retire_closed() {
  std::erase_if(rooms_, [this](const auto& entry) {
    if (entry.second->is_open()) return false;
    closing_.push_back(entry.second);
    return true;
  });
  std::erase_if(closing_, [](const Handle& room) { return room->has_finished(); });
}

Result<Rooms::Opened> Rooms::open(const std::string& name, const RoomSettings& settings) {
  if (const Status named = check_room_name(name); !named) return named.error();
  if (const Status fit = check_recordable(settings, *settings_); !fit) return fit.error();
  const std::scoped_lock lock(mutex_);
  retire_closed();
  if (const auto found = rooms_.find(name); found != rooms_.end()) return Opened{found->second};
  if (draining_) return make_error(ErrorCode::kUnavailable, "the server is shutting down");
  if (rooms_.size() >= settings_->max_rooms) {
    return make_error(ErrorCode::kConflict, "the server is at its limit of {} rooms",
                      settings_->max_rooms);
  }
  Packs packs;
  for (const auto& [asset, pack] : packs_) packs.push_back(pack);
  try {
    const Handle room = std::make_shared<RoomThread>(name, settings, std::move(packs), services_);
    rooms_.emplace(name, room);
    services_.log->info("room opened", {{"room", name}});
    return Opened{room, true};
  } catch (const std::system_error& failure) {
    return make_error(ErrorCode::kUnavailable, "cannot start a thread: {}", failure.what());
  }
}

Rooms::Handle Rooms::find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = rooms_.find(name);
  return found != rooms_.end() && found->second->is_open() ? found->second : nullptr;
}

std::vector<Rooms::Handle> Rooms::list() {
  const std::scoped_lock lock(mutex_);
  retire_closed();
  std::vector<Handle> rooms;
  rooms.reserve(rooms_.size());
  for (const auto& [name, room] : rooms_) rooms.push_back(room);
  return rooms;
}

void Rooms::close_all(const Error& reason) {
  begin_drain();
  for (const Handle& room : list()) room->close(reason);
  while (true) {
    std::unique_lock lock(mutex_);
    retire_closed();
    if (closing_.empty()) return;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void Rooms::offer(Packs packs) {
  // On this thread, so that no room stops to bake.
  for (auto& pack : packs) {
    std::unique_lock lock(mutex_);
    const auto found = packs_.find(pack->bundle.name);
    const auto old = found != packs_.end() ? found->second : nullptr;
    lock.unlock();
    if (old) pack = room::succeed(old, *pack);
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& pack : packs) packs_[pack->bundle.name] = pack;
  for (const auto& [name, room] : rooms_) room->offer(packs);
}

Levels Rooms::levels() {
  Levels levels{.ready = is_ready()};
  for (const Handle& room : list()) {
    const RoomSummary summary = room->summary();
    const Duration interval = TickRate(room->settings().options.tick_rate).interval();
    const Duration allowed = from_seconds(settings_->stall_timeout) + interval;
    ++levels.rooms;
    levels.viewers += summary.viewers;
    levels.characters += summary.characters;
    if (Instant::clock::now() - summary.ticked_at > allowed) ++levels.stalled_rooms;
    if (Instant::clock::now() - summary.on_time_at > kLongestLag + interval) ++levels.lagging_rooms;
  }
  return levels;
}

}  // namespace posewire::daemon
