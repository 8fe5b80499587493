#include "server/host/batches.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"
#include "server/content/packs.h"

namespace posewire::host {
namespace {

constexpr std::size_t kMostWaitingBytes = 2 * limits::kFileBytes;
constexpr std::size_t kMostKeys = 65536;
constexpr int kFurthestAheadSeconds = 600;

std::size_t size_of(const Batch& batch) {
  std::size_t bytes = (batch.commands.size() + 1) * 2 * sizeof(Command);
  for (const Command& command : batch.commands) {
    if (const auto* load = std::get_if<Load>(&command)) bytes += load->data.size();
  }
  return bytes;
}

template <typename Packs>
bool all_ready(const Packs& packs) {
  return std::ranges::all_of(packs, [](const auto& entry) {
    return entry.second.wait_for(Duration(0)) == std::future_status::ready;
  });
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

std::future<Batches::PackResult> Batches::start_reading(Load load) const {
  auto task = std::make_shared<std::packaged_task<PackResult()>>(
      [load = std::move(load)]() mutable -> PackResult {
        if (!load.path.empty()) {
          return make_error(ErrorCode::kForbidden,
                            "a path is not accepted over a network; send data");
        }
        const Command command = std::move(load);
        if (const Status valid = check_command(command); !valid) return valid.error();
        return content::import_pack(std::get<Load>(command));
      });
  std::future<PackResult> pack = task->get_future();
  if (background_) {
    background_([task] { (*task)(); });
  } else {
    (*task)();
  }
  return pack;
}

void Batches::submit(Submission submission, const room::Room& room) {
  const std::size_t bytes = size_of(submission.batch);
  if (const Status admitted = admit(submission, bytes, room); !admitted) {
    return submission.done(refuse_all(submission.batch, admitted.error(), room.tick()));
  }
  Pending& pending =
      waiting_.emplace_back(Pending{.submission = std::move(submission), .bytes = bytes});
  waiting_bytes_ += bytes;
  if (pending.submission.role != Role::kController) return;  // The room will refuse its loads.
  std::vector<Command>& commands = pending.submission.batch.commands;
  for (std::size_t index = 0; index < commands.size(); ++index) {
    if (auto* load = std::get_if<Load>(&commands[index]))
      pending.packs[index] = start_reading(std::move(*load));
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
      const PackResult pack = reading->second.get();
      status = pack ? room.load(*pack, true) : pack.error();
      if (!status) status = located(name_of(command), status.error());
    } else {
      status = room.apply(command, sender);
    }
    pending.result.outcomes.push_back(status ? Outcome() : Outcome{status.error()});
    ++sender.origin.request;
  }
}

void Batches::remember(const std::string& key) {
  if (answer_order_.size() == kMostKeys) {
    answers_.erase(answer_order_.front());
    answer_order_.pop_front();
  }
  answers_.emplace(key, CompactResult());
  answer_order_.push_back(key);
}

void Batches::apply_due(room::Room& room) {
  std::vector<std::uint32_t> held_up;
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    const auto pending = next++;
    const Batch& batch = pending->submission.batch;
    const std::uint32_t sender = pending->submission.origin.viewer;
    if (batch.tick > room.tick() || std::ranges::find(held_up, sender) != held_up.end()) continue;
    if (!all_ready(pending->packs)) {
      held_up.push_back(sender);
      continue;
    }
    pending->repeated = answers_.contains(batch.key);
    if (!pending->repeated) {
      if (!batch.key.empty()) remember(batch.key);
      apply(*pending, room);
    }
    waiting_bytes_ -= pending->bytes;
    applied_.splice(applied_.end(), waiting_, pending);
  }
}

void Batches::answer(const std::function<Outcome(const Raycast&)>& cast) {
  for (Pending& pending : applied_) {
    const Batch& batch = pending.submission.batch;
    BatchResult& result = pending.result;
    for (std::size_t index = 0; index < result.outcomes.size(); ++index) {
      const auto* ray = std::get_if<Raycast>(&batch.commands[index]);
      if (ray != nullptr && !result.outcomes[index].refusal) result.outcomes[index] = cast(*ray);
    }
    if (const auto kept = answers_.find(batch.key); kept != answers_.end()) {
      if (!pending.repeated) kept->second = CompactResult(result);
      result = kept->second.expand();
    }
    pending.submission.done(result);
  }
  applied_.clear();
}

CompactResult::CompactResult(const BatchResult& result)
    : tick(result.tick), commands(result.outcomes.size()) {
  for (std::uint32_t index = 0; index < commands; ++index) {
    const Outcome& outcome = result.outcomes[index];
    if (outcome.refusal || outcome.hit) notable.emplace_back(index, outcome);
  }
}

BatchResult CompactResult::expand() const {
  BatchResult result{tick, std::vector<Outcome>(commands)};
  for (const auto& [index, outcome] : notable) result.outcomes[index] = outcome;
  return result;
}

}  // namespace posewire::host
