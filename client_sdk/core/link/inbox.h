#pragma once

#include <posewire/client.h>

#include <functional>
#include <memory>
#include <vector>

#include "common/base/bytes.h"
#include "common/state/event_buffer.h"

namespace posewire::sdk {

// What updates have released. It outlives any one connection.
struct Inbox {
  state::EventBuffer events;
  std::vector<Reply> replies;
  state::EventBuffer feed;
  std::vector<Answer> answers;
  std::vector<std::shared_ptr<const void>> text_of_answers;
  // Sees each answer as it came, for a tool that reads more of it than an Answer holds.
  std::function<void(QueryId, ByteView)> on_answer;

  void clear() {
    events.clear();
    replies.clear();
    feed.clear();
    answers.clear();
    text_of_answers.clear();
  }
};

}  // namespace posewire::sdk
