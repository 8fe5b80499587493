#pragma once

#include <posewire/commands.h>

#include <cstdint>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "server/content/packs.h"
#include "server/room/room.h"

namespace posewire::host {

// Runs a slow job on another thread.
using Background = std::function<void(std::function<void()> job)>;

// What is known of one command before it is applied.
struct Ticket {
  std::uint64_t id = 0;  // Its sender's number for it.
  std::optional<Error> refusal;
  std::optional<room::Sender::MoveStamp> move;
};

// A batch from outside the process, and who sent it. Its commands may not name paths.
struct Submission {
  Batch batch;
  Role role = Role::kController;
  std::string viewer;
  state::Origin origin;         // Of its first command.
  std::vector<Ticket> tickets;  // One for each command; or none, and their ids count on from that.
  std::function<void(const BatchResult&)> done;
};

// Holds batches until their tick has come, their files are read and their clips are baked, then
// applies them once. A sender's batches are applied in order, except that one for a later tick
// holds up no other.
class Batches {
 public:
  // Without `background`, files are read within submit(), and clips are baked as they are played.
  explicit Batches(Background background) : background_(std::move(background)) {}

  // `done` is called from answer(), or at once if the whole batch is refused.
  void submit(Submission submission, const room::Room& room);

  // A viewer has gone, so what it sent must not wait past the tick in which that takes effect.
  void hurry(std::uint32_t viewer) { gone_.insert(viewer); }

  // Call the first on the open tick and the second once it is finished, when rays can be cast.
  void apply_due(room::Room& room);
  void answer(room::BatchLog& log,
              const std::function<std::optional<Outcome>(const Command&)>& ask);

 private:
  using PackResult = Result<content::Prepared>;
  struct Pending {
    Submission submission;
    std::map<std::size_t, std::future<PackResult>> packs;  // By the index of their command.
    std::future<void> baking;
    Tick waits_until = 0;  // For that.
    std::size_t bytes = 0;
    BatchResult result;
    bool repeated = false;
  };

  Status admit(const Submission& submission, std::size_t bytes, const room::Room& room) const;
  std::future<PackResult> start_reading(Command command) const;
  static void apply(Pending& pending, room::Room& room);
  void start_baking(Pending& pending, const room::Room& room) const;
  static bool is_ready(const Pending& pending, Tick tick);

  Background background_;
  std::list<Pending> waiting_;
  std::list<Pending> applied_;
  std::size_t waiting_bytes_ = 0;
  std::set<std::uint32_t> gone_;  // Since the last tick.
};

// The same refusal for every command.
BatchResult refuse_all(const Batch& batch, const Error& reason, Tick tick);

}  // namespace posewire::host
