// How old and new meet. A client's Hello lists the codecs and capabilities that it has, the server
// picks the best that both have, and its Welcome says what it picked. Neither side then uses
// anything else, and each ignores what the other has that it has never heard of.
#pragma once

#include <posewire/result.h>

#include <span>

#include "common/codec/pose_codec.h"
#include "common/protocol/pose_entries.h"
#include "common/protocol/records.h"

namespace posewire::wire {

// A feature that a released peer would misread takes the next bit here.
inline constexpr Capabilities kControls = 1;  // Graphs, Changes records, and controls in frames.
inline constexpr Capabilities kInputs = 2;   // Inputs, rulings, keys, and baselines for live poses.
inline constexpr Capabilities kQueries = 4;  // Queries, answers and the feed.

// What one side can do. The default is all that this build has.
struct Abilities {
  std::span<const codec::PoseCodec* const> codecs = codec::built_in_codecs();  // The best first.
  Capabilities capabilities = kControls | kInputs | kQueries;
};

// What a connection uses.
struct Agreement {
  const codec::PoseCodec* codec = nullptr;
  Capabilities capabilities = 0;

  bool has(Capabilities feature) const { return (capabilities & feature) != 0; }
  EntryFormat entry_format() const {
    if (codec->has_chains()) return EntryFormat::kWithChains;
    return has(kControls) ? EntryFormat::kWithControls : EntryFormat::kPlain;
  }
};

// The three steps of a connection's opening: the client's, the server's, and the client's again.
Hello make_hello(const Abilities& client, const Preferences& preferences);
Result<Agreement> answer_hello(const Abilities& server, const Hello& hello);
Result<Agreement> accept_welcome(const Abilities& client, const Welcome& welcome);

}  // namespace posewire::wire
