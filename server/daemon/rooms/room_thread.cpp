#include "server/daemon/rooms/room_thread.h"

#include <exception>
#include <utility>

#include "common/base/error.h"
#include "server/daemon/rooms/room_loop.h"
#include "server/room/saved_state.h"

namespace posewire::daemon {
namespace {

constexpr std::size_t kMostTasks = 2 * limits::kViewers;

}  // namespace

RoomThread::RoomThread(std::string name, RoomSettings settings, Packs packs, RoomServices services)
    : name_(std::move(name)),
      settings_(std::move(settings)),
      services_(services),
      recording_(name_, services.recordings, *services.log, *services.metrics),
      summary_{.ticked_at = Instant::clock::now(), .on_time_at = Instant::clock::now()},
      thread_([this, packs = std::move(packs)]() mutable { run(std::move(packs)); }) {}

RoomThread::~RoomThread() {
  close({ErrorCode::kUnavailable, "the server is shutting down"});
  thread_.join();
}

RoomSummary RoomThread::summary() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

bool RoomThread::post(Task task) {
  const std::scoped_lock lock(mutex_);
  if (close_reason_ || tasks_.size() >= kMostTasks) return false;
  tasks_.push_back(std::move(task));
  woken_.notify_one();
  return true;
}

bool RoomThread::admit(std::shared_ptr<Connection> connection) {
  return post([connection = std::move(connection)](RoomLoop& loop) { loop.admit(connection); });
}

void RoomThread::offer(Packs packs) {
  post([packs = std::move(packs)](RoomLoop& loop) { loop.load(packs); });
}

std::future<BatchResult> RoomThread::submit(Batch batch) {
  const auto answer = std::make_shared<std::promise<BatchResult>>();
  std::future<BatchResult> result = answer->get_future();
  post([answer, batch = std::move(batch)](RoomLoop& loop) mutable {
    loop.host().submit(std::move(batch),
                       [answer](const BatchResult& done) { answer->set_value(done); });
  });
  return result;
}

std::future<SavedRoom> RoomThread::save() {
  const auto answer = std::make_shared<std::promise<SavedRoom>>();
  std::future<SavedRoom> result = answer->get_future();
  post([answer](RoomLoop& loop) {
    const room::Room& room = loop.host().room();
    answer->set_value({room.tick(), room::saved_state(room)});
  });
  return result;
}

void RoomThread::close(Error reason) {
  const std::scoped_lock lock(mutex_);
  if (!close_reason_) close_reason_ = std::move(reason);
  woken_.notify_one();
}

bool RoomThread::is_open() const {
  const std::scoped_lock lock(mutex_);
  return !close_reason_;
}

bool RoomThread::has_finished() const {
  const std::scoped_lock lock(mutex_);
  return finished_;
}

std::optional<Error> RoomThread::wait_for_tasks(Instant deadline, std::vector<Task>& out) {
  std::unique_lock lock(mutex_);
  woken_.wait_until(lock, deadline, [this] { return close_reason_ || !tasks_.empty(); });
  out.swap(tasks_);
  return close_reason_;
}

void RoomThread::serve(RoomLoop& loop) {
  std::optional<Error> reason;
  std::vector<Task> tasks;
  while (!(reason = wait_for_tasks(loop.next_deadline(), tasks))) {
    for (const Task& task : tasks) task(loop);
    tasks.clear();
    loop.advance();
    if (settings_.idle_timeout > 0 && to_seconds(loop.time_empty()) > settings_.idle_timeout) {
      close(make_error(ErrorCode::kUnavailable, "the room was empty for {:g} s",
                       settings_.idle_timeout));
    }
    const std::scoped_lock lock(mutex_);
    summary_ = loop.summary();
  }
  for (const Task& task : tasks) task(loop);  // So that those who were joining are told too.
  loop.close_all(*reason);
  services_.log->info("room closed", {{"room", name_}, {"reason", reason->message}});
}

void RoomThread::run(Packs packs) {
  try {
    if (settings_.record) std::ignore = recording_.start();  // It logs a failure.
    RoomLoop loop(name_, settings_.options, std::exchange(packs, {}), services_, recording_);
    serve(loop);
  } catch (const std::exception& failure) {
    // Such as memory running out. The other rooms carry on.
    services_.log->write(LogLevel::kError, "room failed",
                         {{"room", name_}, {"reason", failure.what()}});
    close({ErrorCode::kUnavailable, "the room failed"});
  }
  recording_.close();
  const std::scoped_lock lock(mutex_);
  tasks_.clear();
  finished_ = true;
}

}  // namespace posewire::daemon
