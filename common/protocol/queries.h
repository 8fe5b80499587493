// Queries, their answers and the feed; proto/posewire/v1/queries.proto is the schema.
#pragma once

#include <posewire/queries.h>

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "common/base/bytes.h"
#include "common/state/event_buffer.h"

namespace posewire::wire {

// A client that has more unanswered is closed.
inline constexpr std::size_t kMostQueries = 1024;

struct Query {
  // The subject of kSetup is a character, and that of kSolids the first piece, in decimal.
  enum class Kind : std::uint8_t { kClips, kSnapshot, kStartFeed, kStopFeed, kSetup, kSolids };

  QueryId id = 0;
  Kind kind = Kind::kClips;
  std::string subject;
  std::optional<double> time;
  std::string viewer;
  std::optional<double> drawn_at;
  bool clips_only = false;
};

struct DecodedAnswer {
  Answer answer;
  std::shared_ptr<const void> text;  // Holds what its views are of.
};

Bytes encode_query(const Query& query);
Bytes encode_answer(const Answer& answer);
Bytes encode_feed(std::span<const Event> of_one_tick);

Result<Query> decode_query(ByteView bytes);
Result<DecodedAnswer> decode_answer(ByteView bytes);
// Adds to `out`, leaving out kinds that a later version added.
Status decode_feed(ByteView bytes, state::EventBuffer& out);

}  // namespace posewire::wire
