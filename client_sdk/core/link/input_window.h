#pragma once

#include <posewire/client.h>

#include <deque>
#include <span>
#include <vector>

#include "common/protocol/inputs.h"

namespace posewire::sdk {

// An owner's inputs, from when they are given until the server has answered them. A command takes
// the place of any older one whose values it all sets again, so the window is as small after an
// outage as in one frame. The older one then shares its fate.
class InputWindow {
 public:
  // So that two commands of the largest size always fit.
  static constexpr std::size_t kMostOfOneCommand = wire::Inputs::kMost / 2;

  bool has_room_for(std::span<const wire::Input> inputs) const;
  // Returns false if the server is refusing what they replace, and so will likely refuse them.
  bool add(std::span<wire::Input> inputs, CommandId command, RoomTime now);

  // The slot is about to name another character.
  void vacate(wire::Slot slot);

  bool empty() const { return inputs_.all.empty(); }
  // Replaces `out`. `records_before` is as in wire::Inputs.
  void encode(std::uint64_t records_before, Bytes& out);
  // Takes them all out, for a caller that will send them reliably.
  wire::Inputs spill();

  std::size_t unanswered() const { return unanswered_.size(); }
  std::optional<CommandId> oldest_unanswered() const;
  void take_reply(const wire::Reply& reply, std::vector<Reply>& replies);
  void fail_all(const Error& reason, std::vector<Reply>& replies);

 private:
  struct Unanswered {
    CommandId id = 0;
    CommandId replaced_by = 0;
    bool is_doubted = false;  // One that it replaced has been refused.
    std::optional<Error> refusal;
  };

  Unanswered* find(CommandId id);
  // The values of each command that these would replace.
  std::vector<std::span<const wire::Input>> replaced_by(std::span<const wire::Input> inputs) const;

  wire::Inputs inputs_;
  std::deque<Unanswered> unanswered_;
};

}  // namespace posewire::sdk
