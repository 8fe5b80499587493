// The messages of a connection's reliable streams as plain values; proto/posewire/v1/records.proto
// is the schema. Decoding trusts nothing, and what it returns is safe to act on.
#pragma once

#include <posewire/commands.h>
#include <posewire/result.h>

#include <cstdint>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "common/anim/data/rig.h"
#include "common/assets/content_hash.h"
#include "common/base/bytes.h"
#include "common/state/track.h"

namespace posewire::wire {

inline constexpr std::uint32_t kProtocolVersion = 1;
inline constexpr state::AssetId kTablesAsset = 0;
inline constexpr std::size_t kMaxBatchCommands = 16384;
inline constexpr std::size_t kLargestRecord = std::size_t{4} << 20;

constexpr std::size_t largest_record_from(Role role) {
  return role == Role::kController ? kLargestRecord : std::size_t{64} << 10;
}

// A viewer's own number for a character in its interest set. Small, and reused.
using Slot = std::uint32_t;
inline constexpr Slot kSlotCount = 2 * limits::kCharacters;

// A record of a kind that a later version added.
struct Unknown {};

struct Preferences {
  Mode mode = Mode::kJoints;
  double tolerance = 0.001;
  std::uint32_t budget = 262144;
  double motion_tolerance = 0.01;
};

// A bit for each optional feature of the protocol. See negotiation.h.
using Capabilities = std::uint64_t;

struct Hello {
  std::uint32_t protocol = kProtocolVersion;
  std::vector<std::uint32_t> codecs;
  ContentHash tables_hash{};
  Preferences preferences;
  Capabilities capabilities = 0;
};

// Its commands are numbered on from `id`.
struct Request {
  std::uint64_t id = 0;
  Batch batch;
  std::optional<Error> fault;  // Why it could not be read; its commands are then placeholders.
};

struct WantClip {
  state::AssetId id = 0;
};

struct HaveClip {
  state::AssetId id = 0;
};

struct InputRecord {
  Bytes inputs;  // See inputs.h.
};

struct QueryRecord {
  Bytes query;  // See queries.h, also for FeedRecord and AnswerRecord.
};

using ClientRecord = std::variant<Unknown, Hello, Preferences, Request, WantClip, HaveClip,
                                  InputRecord, QueryRecord>;

struct Blob {
  ContentHash hash{};
  std::uint32_t size = 0;
};

struct Welcome {
  std::uint32_t protocol = kProtocolVersion;
  std::uint32_t codec = 0;
  int tick_rate = 0;
  Blob tables;
  Role role = Role::kViewer;
  std::string viewer;
  Capabilities capabilities = 0;
};

struct RigOffer {
  state::AssetId id = 0;
  std::string name;
  Blob blob;
};

struct ClipOffer {
  state::ClipInfo info;
  Blob blob;
  bool fetch = false;

  // A blend or a machine has these instead of its timing, and no curves to fetch.
  Bytes graph;
  std::vector<state::AssetId> parts;
};

struct ForgetAsset {
  state::AssetId id = 0;
};

struct Enter {
  Slot slot = 0;
  Tick tick = 0;
  std::string character;
  state::AssetId rig = 0;
  Ties ties = Ties::kLatest;
  bool owned = false;
  bool owner_moves = false;
  bool owner_commands = true;
  std::uint64_t number = 0;  // What a Mount calls it. 0 unless both sides have controls.
};

// Where the server overrules an owner's prediction of its character.
struct Overruling {
  static constexpr std::uint32_t kCorrectionsModulus = 128;

  std::uint32_t corrections = 0;  // How often it has set the root.
  anim::JointSet simulated;
  std::optional<Error> live_pose_refusal;
};

struct Ruling {
  Slot slot = 0;
  Tick tick = 0;
  Overruling overruling;
};

struct Leave {
  Slot slot = 0;
  Tick tick = 0;
  bool reenters = false;  // Its Enter may follow, which then has the tick's events.
};

struct TrackChange {
  Slot slot = 0;
  Bytes track;  // See track_codec.h.
  std::uint64_t request = 0;
};

// What one tick did to any number of characters.
struct Changes {
  Tick tick = 0;
  std::vector<Slot> slots;
  std::vector<std::string> characters;  // For each slot; see character_changes.h.
};

struct Reply {
  std::uint64_t request = 0;
  Tick tick = 0;
  std::vector<std::pair<std::uint32_t, Outcome>> outcomes;  // By index; only refusals and hits.
  bool of_inputs = false;  // It answers all of those up to `request`, and indices count back.
};

struct FeedRecord {
  Bytes feed;
};

struct AnswerRecord {
  Bytes answer;
};

using ServerRecord = std::variant<Unknown, Welcome, RigOffer, ClipOffer, ForgetAsset, Enter, Leave,
                                  TrackChange, Changes, Reply, Ruling, FeedRecord, AnswerRecord>;

// What a batch with a key was answered.
struct KeptAnswer {
  std::string key;
  std::size_t commands = 0;
  Reply reply;
};

struct AssetPiece {
  state::AssetId id = 0;
  Bytes data;
};

Status check(const Preferences& preferences);

// Whether a peer's tick is one that a room could reach, so that arithmetic on it cannot overflow.
bool is_plausible(Tick tick, TickRate rate);

Bytes encode(const ClientRecord& record);
Bytes encode(const ServerRecord& record);
Bytes encode(const AssetPiece& piece);
Bytes encode_goodbye(const Error& reason);
Bytes encode_kept_answers(std::span<const KeptAnswer> answers);

Result<ClientRecord> decode_client_record(ByteView bytes);
Result<ServerRecord> decode_server_record(ByteView bytes);
Result<AssetPiece> decode_asset_piece(ByteView bytes);
Error decode_goodbye(ByteView bytes);
std::optional<std::vector<KeptAnswer>> decode_kept_answers(ByteView bytes);

}  // namespace posewire::wire
