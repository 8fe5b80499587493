#pragma once

#include <posewire/client.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/net/channel/channel.h"
#include "common/protocol/records.h"

namespace posewire::sdk {

// A client's commands, from when they are given until the server has answered them.
class CommandQueue {
 public:
  explicit CommandQueue(CommandId last_id) : last_id_(last_id) {}

  CommandId last_id() const { return last_id_; }
  Status check_room_for(std::size_t commands) const;

  // Commands given between two updates share a request. `track` is the one that it plays or stops.
  CommandId add(Command command, std::string_view track = {});
  CommandId add(Batch batch);

  // What unanswered commands will do to a track: play it, perhaps stop it, or nothing.
  std::optional<bool> will_play(std::string_view character, std::string_view track) const;

  // Hands requests to the channel, as far as it has room.
  void flush(net::Channel& channel, Role role, std::vector<Reply>& replies);
  // Returns the last command of the request that it answers.
  Result<CommandId> take_reply(wire::Reply reply, std::vector<Reply>& replies);
  void fail_all(const Error& reason, std::vector<Reply>& replies);

 private:
  struct Intent {
    CommandId command = 0;
    std::string track;  // Empty for any.
    bool plays = false;
  };
  struct Unsent {
    wire::Request request;
    bool open = false;  // More commands may join it.
    std::deque<std::shared_ptr<const Bytes>> uploads;
    bool record_sent = false;
  };

  void note_intent(const Command& command, std::string_view track);
  bool send_first(net::Channel& channel, Role role, std::vector<Reply>& replies);
  void finish(CommandId first, Tick tick, const Outcome& outcome, std::vector<Reply>& replies);

  CommandId last_id_;
  std::deque<Unsent> unsent_;
  std::map<CommandId, std::size_t>
      unanswered_;  // Each request's first command, and how many it has.
  std::size_t unanswered_commands_ = 0;
  std::map<std::string, std::vector<Intent>, std::less<>> intents_;  // By character.
};

}  // namespace posewire::sdk
