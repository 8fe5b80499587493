#include "server/host/batches.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "common/commands/uploads.h"
#include "server/content/packs.h"
#include "server/room/bakes.h"

namespace posewire::host {
namespace {

constexpr std::size_t kMostWaitingBytes = 2 * limits::kFileBytes;

constexpr int kFurthestAheadSeconds = 600;

std::size_t size_of(const Batch& batch) {
  std::size_t bytes = (batch.commands.size() + 1) * 2 * sizeof(Command);
  for (const Command& command : batch.commands) {
    if (const auto* load = std::get_if<Load>(&command)) bytes += load->data.size();
    if (const auto* solid = std::get_if<SetSolid>(&command))
      bytes += solid->data.size() + solid->boxes.size() * sizeof(SolidBox);
  }
  return bytes;
}

// What is still needed of a command once its file is being read.
Command without_file(const Command& command) {
  if (const auto* load = std::get_if<Load>(&command)) return Load{.version = load->version};
  return SetSolid{.name = std::get<SetSolid>(command).name};
}

template <typename T>
bool has_finished(const std::future<T>& job) {
  return job.wait_for(Duration(0)) == std::future_status::ready;
}

}  // namespace

BatchResult refuse_all(const Batch& batch, const Error& reason, Tick tick) {
  return {tick, std::vector<Outcome>(batch.commands.size(), Outcome{reason})};
}

Status Batches::admit(const Submission& submission, std::size_t bytes,
                      const room::Room& room) const {
  const Batch& batch = submission.batch;
  if (submission.role != Role::kController && (batch.tick || !batch.key.empty())) {
    return make_error(ErrorCode::kForbidden, "only a controller may give a batch a tick or a key");
  }
  if (Status named = batch.key.empty() ? Status() : check_name("key", batch.key); !named)
    return named;
  if (batch.tick > room.tick() + kFurthestAheadSeconds * room.options().tick_rate) {
    return make_error(ErrorCode::kLimit, "tick {} is over the limit of {} s ahead of the room's {}",
                      *batch.tick, kFurthestAheadSeconds, room.tick());
  }
  if (waiting_bytes_ + bytes > kMostWaitingBytes) {
    return make_error(ErrorCode::kRateLimited,
                      "the room is at its limit of {} bytes of waiting commands",
                      kMostWaitingBytes);
  }
  return {};
}

std::future<Batches::PackResult> Batches::start_reading(Command command) const {
  auto task = std::make_shared<std::packaged_task<PackResult()>>([command = std::move(
                                                                      command)]() -> PackResult {
    const auto* load = std::get_if<Load>(&command);
    if (!(load != nullptr ? load->path : std::get<SetSolid>(command).path).empty()) {
      return make_error(ErrorCode::kForbidden, "a path is not accepted over a network; send data");
    }
    if (const Status valid = check_command(command); !valid) return valid.error();
    return content::prepare_file(command);
  });
  std::future<PackResult> pack = task->get_future();
  if (background_) {
    background_([task] { (*task)(); });
  } else {
    (*task)();
  }
  return pack;
}

void Batches::start_baking(Pending& pending, const room::Room& room) const {
  if (!background_) return;
  const Submission& submission = pending.submission;
  std::vector<room::Bake> bakes =
      room::bakes_needed(room, submission.batch.commands, {submission.role, submission.viewer});
  if (bakes.empty()) return;
  // Retargeting a long take can take seconds, which the room's thread must not be left with.
  const bool retargets = std::ranges::any_of(bakes, [](const room::Bake& bake) {
    return bake.retarget || bake.clip->clip()->always_retarget;
  });
  const Tick patience = retargets ? 10 * room.options().tick_rate : room.options().tick_rate / 4;
  const auto task = std::make_shared<std::packaged_task<void()>>(
      [bakes = std::move(bakes)] { std::ranges::for_each(bakes, &room::Bake::run); });
  pending.baking = task->get_future();
  // It may be queued behind a long import. A batch that names its tick does not wait past it.
  pending.waits_until = submission.batch.tick.value_or(room.tick() + patience);
  background_([task] { (*task)(); });
}

bool Batches::is_ready(const Pending& pending, Tick tick) {
  if (pending.baking.valid() && tick < pending.waits_until && !has_finished(pending.baking))
    return false;
  return std::ranges::all_of(pending.packs,
                             [](const auto& entry) { return has_finished(entry.second); });
}

void Batches::submit(Submission submission, const room::Room& room) {
  const std::size_t bytes = size_of(submission.batch);
  if (const Status admitted = admit(submission, bytes, room); !admitted) {
    return submission.done(refuse_all(submission.batch, admitted.error(), room.tick()));
  }
  Pending& pending =
      waiting_.emplace_back(Pending{.submission = std::move(submission), .bytes = bytes});
  waiting_bytes_ += bytes;
  start_baking(pending, room);
  if (pending.submission.role != Role::kController) return;  // The room will refuse its loads.
  std::vector<Command>& commands = pending.submission.batch.commands;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    if (Command& command = commands[index]; may_have_file(command))
      pending.packs[index] = start_reading(std::exchange(command, without_file(command)));
  }
}

void Batches::apply(Pending& pending, room::Room& room) {
  const Submission& submission = pending.submission;
  room::Sender sender{submission.role, submission.viewer, submission.origin};
  pending.result.tick = room.tick();
  for (const Command& command : submission.batch.commands) {
    const std::size_t index = pending.result.outcomes.size();
    const Ticket* ticket = submission.tickets.empty() ? nullptr : &submission.tickets[index];
    if (ticket != nullptr) {
      sender.origin.request = ticket->id;
      sender.move = ticket->move;
    }
    Status status;
    if (ticket != nullptr && ticket->refusal) {
      status = *ticket->refusal;
    } else if (const auto reading = pending.packs.find(index); reading != pending.packs.end()) {
      status = content::apply_prepared(room, command, reading->second.get());
    } else {
      status = room.apply(command, sender);
    }
    pending.result.outcomes.push_back(status ? Outcome{.warning = room.warning()}
                                             : Outcome{status.error()});
    ++sender.origin.request;
  }
}

void Batches::apply_due(room::Room& room) {
  std::vector<std::uint32_t> held_up;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto pending = next++;
    const Batch& batch = pending->submission.batch;
    const std::uint32_t sender = pending->submission.origin.viewer;
    if (batch.tick > room.tick() || std::ranges::find(held_up, sender) != held_up.end()) continue;
    if (gone_.contains(sender)) pending->waits_until = 0;
    if (!is_ready(*pending, room.tick())) {
      held_up.push_back(sender);
      continue;
    }
    pending->repeated = room.batch_log().find(batch.key) != nullptr;
    if (!pending->repeated) {
      if (!batch.key.empty()) room.batch_log().add(batch.key);
      apply(*pending, room);
    }
    waiting_bytes_ -= pending->bytes;
    applied_.splice(applied_.end(), waiting_, pending);
  }
  gone_.clear();
}

void Batches::answer(room::BatchLog& log,
                     const std::function<std::optional<Outcome>(const Command&)>& ask) {
  for (Pending& pending : applied_) {
    const Batch& batch = pending.submission.batch;
    BatchResult& result = pending.result;
    for (std::size_t index = 0; index < result.outcomes.size(); ++index) {
      if (result.outcomes[index].refusal) continue;
      if (auto answer = ask(batch.commands[index])) result.outcomes[index] = *std::move(answer);
    }
    if (room::CompactResult* kept = log.find(batch.key)) {
      if (!pending.repeated) *kept = room::CompactResult(result);
      result = kept->expand();
    }
    pending.submission.done(result);
  }
  applied_.clear();
}

}  // namespace posewire::host
