#pragma once

#include <posewire/client.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "client_sdk/core/link/input_window.h"
#include "client_sdk/core/link/kept_focus.h"
#include "common/net/channel/channel.h"
#include "common/protocol/records.h"

namespace posewire::sdk {

// A client's commands, from when they are given until the server has answered them.
//
// Most go reliably, in requests. An owner's inputs go unreliably, and yet the server takes all in
// the order given: inputs that are unanswered when a request is made go ahead of it in a record,
// and later ones say how many records they must wait for.
class CommandQueue {
 public:
  explicit CommandQueue(CommandId last_id) : last_id_(last_id) {}

  CommandId last_id() const { return last_id_; }
  KeptFocus& kept_focus() { return focus_; }
  const KeptFocus& kept_focus() const { return focus_; }
  Status check_room_for(std::size_t commands) const;

  // Commands given between two updates share a request. `track` is the one that it plays or stops.
  CommandId add(Command command, std::string_view track = {});
  CommandId add(Batch batch);
  struct Added {
    CommandId id = 0;
    bool is_likely_taken = true;  // See InputWindow::add().
  };
  Added add(std::span<wire::Input> inputs, RoomTime now);
  void vacate(wire::Slot slot) { inputs_.vacate(slot); }

  // What unanswered commands will do to a track: play it, perhaps stop it, or nothing.
  std::optional<bool> will_play(std::string_view character, std::string_view track) const;

  // Hands requests to the channel, as far as it has room.
  void flush(net::Channel& channel, Role role, std::vector<Reply>& replies);
  // Those that a packet should carry now, if any. Valid until the next call.
  ByteView inputs();
  // Has them go in a record instead.
  void spill_inputs();

  Status take_reply(wire::Reply reply, std::vector<Reply>& replies);
  // Every command up to this has had its reply, except in batches that were given a tick.
  CommandId answered_through() const;
  void fail_all(const Error& reason, std::vector<Reply>& replies);

 private:
  struct Intent {
    CommandId command = 0;
    std::string track;  // Empty for any.
    bool plays = false;
  };
  struct Unsent {
    wire::Request request;
    std::optional<wire::Inputs> inputs;  // In place of a request.
    bool shared = false;                 // Its commands were given one by one.
    bool open = false;                   // More may join it.
    std::deque<std::shared_ptr<const Bytes>> uploads;
    bool record_sent = false;
  };

  void note_intent(const Command& command, std::string_view track);
  void split_first();
  bool send_inputs(net::Channel& channel);
  bool send_first(net::Channel& channel, Role role, std::vector<Reply>& replies);
  // `notable` are the outcomes that differ from `usual`, by index.
  void finish(CommandId first, Tick tick, const Outcome& usual, std::vector<Reply>& replies,
              std::span<std::pair<std::uint32_t, Outcome>> notable = {});

  CommandId last_id_;
  std::deque<Unsent> unsent_;
  std::uint64_t records_sent_ = 0;
  KeptFocus focus_;
  InputWindow inputs_;
  Bytes coded_inputs_;
  std::set<CommandId> scheduled_;  // The unanswered requests that were given a tick.
  std::map<CommandId, std::size_t>
      unanswered_;  // Each request's first command, and how many it has.
  std::size_t unanswered_commands_ = 0;
  std::map<std::string, std::vector<Intent>, std::less<>> intents_;  // By character.
};

}  // namespace posewire::sdk
