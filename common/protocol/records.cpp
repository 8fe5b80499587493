#include "common/protocol/records.h"

#include <posewire/v1/records.pb.h>

#include <algorithm>
#include <cmath>

#include "common/assets/assets_message.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/commands.h"
#include "common/protocol/joint_bits.h"

namespace posewire::wire {
namespace {

void write(const Preferences& preferences, v1::Preferences& out) {
  out.set_mode(static_cast<v1::Preferences::Mode>(preferences.mode));
  out.set_tolerance(preferences.tolerance);
  out.set_budget(preferences.budget);
  out.set_motion_tolerance(preferences.motion_tolerance);
}

void write(const Blob& blob, v1::Blob& out) {
  out.mutable_hash()->assign(text_of(blob.hash));
  out.set_size(blob.size);
}

void write(const Reply& reply, v1::Reply& out) {
  out.set_request(reply.request);
  out.set_tick(reply.tick);
  out.set_of_inputs(reply.of_inputs);
  for (const auto& [index, outcome] : reply.outcomes) {
    v1::Reply::Outcome& entry = *out.add_outcomes();
    entry.set_command(index);
    entry.set_warning(printable(outcome.warning));
    if (outcome.refusal) {
      entry.set_error_code(static_cast<std::uint32_t>(outcome.refusal->code));
      entry.set_error(printable(outcome.refusal->message));
    }
    if (outcome.hit) {
      entry.set_hit_character(outcome.hit->character);
      entry.set_hit_joint(outcome.hit->joint);
      entry.set_hit_distance(outcome.hit->distance);
    }
    for (const auto& [character, joint, time, at] : outcome.strikes) {
      v1::Reply::Strike& strike = *entry.add_strikes();
      strike.set_character(character);
      strike.set_joint(joint);
      strike.set_time(time);
      for (const double part : {at.x, at.y, at.z}) strike.add_position(part);
    }
  }
}

struct ClientWriter {
  v1::ClientRecord& record;

  void operator()(const Unknown& /*nothing*/) const {}
  void operator()(const Hello& hello) const {
    v1::Hello& out = *record.mutable_hello();
    out.set_protocol(hello.protocol);
    out.mutable_codecs()->Add(hello.codecs.begin(), hello.codecs.end());
    out.mutable_tables_hash()->assign(text_of(hello.tables_hash));
    write(hello.preferences, *out.mutable_preferences());
    out.set_capabilities(hello.capabilities);
  }
  void operator()(const Preferences& wanted) const { write(wanted, *record.mutable_preferences()); }
  void operator()(const Request& request) const {
    record.mutable_request()->set_id(request.id);
    to_message(request.batch, *record.mutable_request()->mutable_batch());
  }
  void operator()(const WantClip& want) const { record.set_want_clip(want.id); }
  void operator()(const HaveClip& have) const { record.set_have_clip(have.id); }
  void operator()(const InputRecord& inputs) const {
    record.mutable_inputs()->assign(text_of(inputs.inputs));
  }
  void operator()(const QueryRecord& query) const {
    record.mutable_query()->assign(text_of(query.query));
  }
};

struct ServerWriter {
  v1::ServerRecord& record;

  void operator()(const Unknown& /*nothing*/) const {}
  void operator()(const Welcome& welcome) const {
    v1::Welcome& out = *record.mutable_welcome();
    out.set_protocol(welcome.protocol);
    out.set_codec(welcome.codec);
    out.set_tick_rate(static_cast<std::uint32_t>(welcome.tick_rate));
    write(welcome.tables, *out.mutable_tables());
    out.set_role(static_cast<std::uint32_t>(welcome.role));
    out.set_viewer(welcome.viewer);
    out.set_capabilities(welcome.capabilities);
  }
  void operator()(const RigOffer& rig) const {
    v1::RigInfo& out = *record.mutable_rig();
    out.set_id(rig.id);
    out.set_name(rig.name);
    write(rig.blob, *out.mutable_blob());
  }
  void operator()(const ClipOffer& clip) const {
    v1::ClipInfo& out = *record.mutable_clip();
    out.set_id(clip.info.id);
    out.set_name(clip.info.name);
    out.mutable_aliases()->Add(clip.info.aliases.begin(), clip.info.aliases.end());
    write(clip.blob, *out.mutable_blob());
    out.set_duration(clip.info.duration);
    out.set_looped(clip.info.looped);
    out.set_priority(static_cast<v1::Priority>(clip.info.priority));
    out.set_fetch(clip.fetch);
    out.set_made_for(clip.info.made_for);
    out.set_retargeted(clip.info.retargeted);
    out.mutable_graph()->assign(text_of(clip.graph));
    out.mutable_parts()->Add(clip.parts.begin(), clip.parts.end());
    // A blend's markers are its samples', and a released client would fire them all.
    if (clip.info.graph) return;
    for (const Marker& marker : clip.info.markers) {
      v1::Marker& entry = *out.add_markers();
      entry.set_name(marker.name);
      entry.set_time(marker.time);
      entry.set_value(marker.value);
    }
  }
  void operator()(const ForgetAsset& forget) const { record.set_forget_asset(forget.id); }
  void operator()(const Enter& enter) const {
    v1::Enter& out = *record.mutable_enter();
    out.set_slot(enter.slot);
    out.set_tick(enter.tick);
    out.set_character(enter.character);
    out.set_rig(enter.rig);
    out.set_ties(static_cast<v1::Ties>(enter.ties));
    out.set_owned(enter.owned);
    out.set_owner_moves(enter.owner_moves);
    out.set_owner_only_predicts(!enter.owner_commands);
    out.set_number(enter.number);
  }

  void operator()(const Ruling& ruling) const {
    const auto& [corrections, simulated, refusal] = ruling.overruling;
    v1::Ruling& out = *record.mutable_ruling();
    out.set_slot(ruling.slot);
    out.set_tick(ruling.tick);
    out.set_corrections(corrections);
    out.set_simulated(pack_joints(simulated));
    if (!refusal) return;
    out.set_error_code(static_cast<std::uint32_t>(refusal->code));
    out.set_error(printable(refusal->message));
  }
  void operator()(const Leave& leave) const {
    record.mutable_leave()->set_slot(leave.slot);
    record.mutable_leave()->set_tick(leave.tick);
    record.mutable_leave()->set_reenters(leave.reenters);
  }
  void operator()(const TrackChange& change) const {
    v1::TrackChange& out = *record.mutable_track();
    out.set_slot(change.slot);
    out.mutable_track()->assign(text_of(change.track));
    out.set_request(change.request);
  }
  void operator()(const Changes& changes) const {
    v1::Changes& out = *record.mutable_changes();
    out.set_tick(changes.tick);
    out.mutable_slots()->Add(changes.slots.begin(), changes.slots.end());
    out.mutable_characters()->Add(changes.characters.begin(), changes.characters.end());
  }
  void operator()(const Reply& reply) const { write(reply, *record.mutable_reply()); }
  void operator()(const FeedRecord& feed) const {
    record.mutable_feed()->assign(text_of(feed.feed));
  }
  void operator()(const AnswerRecord& answer) const {
    record.mutable_answer()->assign(text_of(answer.answer));
  }
};

ContentHash read_hash(const std::string& bytes) {
  ContentHash hash{};
  if (bytes.size() == hash.size()) std::ranges::copy(bytes_of(bytes), hash.begin());
  return hash;
}

Blob read(const v1::Blob& in) {
  return {read_hash(in.hash()), in.size()};
}

Error read_error(std::uint32_t code, const std::string& message) {
  const bool known = code >= 1 && code <= static_cast<std::uint32_t>(ErrorCode::kUnavailable);
  return {known ? static_cast<ErrorCode>(code) : ErrorCode::kInvalid, printable(message)};
}

Result<Preferences> read(const v1::Preferences& in) {
  if (!v1::Preferences::Mode_IsValid(in.mode())) return invalid("the mode is not a known one");
  Preferences preferences{static_cast<Mode>(in.mode()), in.tolerance(), in.budget(),
                          in.motion_tolerance()};
  if (const Status valid = check(preferences); !valid) return valid.error();
  return preferences;
}

Result<ClientRecord> read(const v1::Hello& in) {
  const Result<Preferences> preferences = read(in.preferences());
  if (!preferences) return preferences.error();
  return ClientRecord(Hello{in.protocol(),
                            {in.codecs().begin(), in.codecs().end()},
                            read_hash(in.tables_hash()),
                            *preferences,
                            in.capabilities()});
}

Result<ClientRecord> read(const v1::Request& in) {
  const auto count = static_cast<std::size_t>(in.batch().commands_size());
  if (count > kMaxBatchCommands) {
    return make_error(ErrorCode::kLimit, "a request is over the limit of {} commands",
                      kMaxBatchCommands);
  }
  Result<Batch> batch = from_message(in.batch());
  if (!batch)
    return ClientRecord(Request{in.id(), {std::vector<Command>(count, Despawn())}, batch.error()});
  return ClientRecord(Request{in.id(), *std::move(batch)});
}

Result<ServerRecord> read(const v1::Welcome& in) {
  if (in.tick_rate() < 1 || in.tick_rate() > TickRate::kMax ||
      in.role() > static_cast<std::uint32_t>(Role::kController)) {
    return invalid("the welcome has an impossible tick rate or role");
  }
  return ServerRecord(Welcome{in.protocol(), in.codec(), static_cast<int>(in.tick_rate()),
                              read(in.tables()), static_cast<Role>(in.role()), in.viewer(),
                              in.capabilities()});
}

Result<ServerRecord> read(const v1::ClipInfo& in) {
  if (!v1::Priority_IsValid(in.priority())) return invalid("a clip has an unknown priority");
  ClipOffer offer{.info = {.id = in.id(),
                           .name = in.name(),
                           .aliases = {in.aliases().begin(), in.aliases().end()},
                           .duration = in.duration(),
                           .looped = in.looped(),
                           .priority = static_cast<Priority>(in.priority()),
                           .made_for = in.made_for(),
                           .retargeted = in.retargeted()},
                  .blob = read(in.blob()),
                  .fetch = in.fetch(),
                  .graph = {in.graph().begin(), in.graph().end()},
                  .parts = {in.parts().begin(), in.parts().end()}};
  for (const v1::Marker& marker : in.markers()) {
    offer.info.markers.push_back({marker.name(), marker.time(), marker.value()});
  }
  const Status valid = anim::validate_timing(offer.info.duration, offer.info.markers);
  if (!valid) return located("clip " + quote(in.name()), valid.error());
  return ServerRecord(std::move(offer));
}

Result<ServerRecord> read(const v1::Enter& in) {
  if (const Status named = check_name("character", in.character()); !named) return named.error();
  if (in.slot() >= kSlotCount || !v1::Ties_IsValid(in.ties())) {
    return invalid("character {} has an impossible slot or tie rule", quote(in.character()));
  }
  return ServerRecord(Enter{in.slot(), in.tick(), in.character(), in.rig(),
                            static_cast<Ties>(in.ties()), in.owned(), in.owner_moves(),
                            !in.owner_only_predicts(), in.number()});
}

ServerRecord read(const v1::Ruling& in) {
  Ruling ruling{in.slot(), in.tick(), {in.corrections(), unpack_joints(bytes_of(in.simulated()))}};
  if (in.error_code() != 0)
    ruling.overruling.live_pose_refusal = read_error(in.error_code(), in.error());
  return ruling;
}

Result<ServerRecord> read(const v1::Changes& in) {
  if (in.slots_size() != in.characters_size()) return invalid("a list of changes is malformed");
  return ServerRecord(Changes{in.tick(),
                              {in.slots().begin(), in.slots().end()},
                              {in.characters().begin(), in.characters().end()}});
}

Reply read(const v1::Reply& in) {
  Reply reply{.request = in.request(), .tick = in.tick(), .of_inputs = in.of_inputs()};
  for (const v1::Reply::Outcome& entry : in.outcomes()) {
    Outcome outcome{.warning = printable(entry.warning())};
    if (entry.error_code() != 0) outcome.refusal = read_error(entry.error_code(), entry.error());
    if (!entry.hit_character().empty() && std::isfinite(entry.hit_distance())) {
      outcome.hit = Hit{entry.hit_character(), entry.hit_joint(), entry.hit_distance()};
    }
    for (const v1::Reply::Strike& strike : entry.strikes()) {
      if (strike.position_size() != 3) continue;
      outcome.strikes.push_back({strike.character(),
                                 strike.joint(),
                                 strike.time(),
                                 {strike.position(0), strike.position(1), strike.position(2)}});
    }
    reply.outcomes.emplace_back(entry.command(), std::move(outcome));
  }
  return reply;
}

Bytes copy_of(const std::string& bytes) {
  return {bytes.begin(), bytes.end()};
}

}  // namespace

Status check(const Preferences& preferences) {
  constexpr double kFinest = 0.0001;
  constexpr std::uint32_t kSmallestBudget = 2000;
  if (!std::isfinite(preferences.tolerance) || preferences.tolerance < kFinest * 0.999) {
    return invalid("tolerance {:g} is not a finite number of at least {} m", preferences.tolerance,
                   kFinest);
  }
  if (!std::isfinite(preferences.motion_tolerance) || preferences.motion_tolerance < 0) {
    return invalid("motion_tolerance {:g} is not a finite number of metres, or 0 for off",
                   preferences.motion_tolerance);
  }
  if (preferences.budget < kSmallestBudget) {
    return invalid("budget {} is under the least of {} bytes a second", preferences.budget,
                   kSmallestBudget);
  }
  return preferences.mode <= Mode::kHybrid ? Status() : invalid("the mode is not a known one");
}

bool is_plausible(Tick tick, TickRate rate) {
  return tick >= 0 && tick / rate.per_second() < 2'000'000'000;  // Over sixty years.
}

Bytes encode(const ClientRecord& record) {
  v1::ClientRecord message;
  std::visit(ClientWriter{message}, record);
  return serialize_asset(message);
}

Bytes encode(const ServerRecord& record) {
  v1::ServerRecord message;
  std::visit(ServerWriter{message}, record);
  return serialize_asset(message);
}

Bytes encode(const AssetPiece& piece) {
  v1::AssetPiece message;
  message.set_id(piece.id);
  message.mutable_data()->assign(text_of(piece.data));
  return serialize_asset(message);
}

Bytes encode_goodbye(const Error& reason) {
  constexpr std::size_t kLongestReason = 256;  // Escaped, it still fits one packet.
  v1::Goodbye message;
  message.set_error_code(static_cast<std::uint32_t>(reason.code));
  message.set_reason(printable(std::string_view(reason.message).substr(0, kLongestReason)));
  return serialize_asset(message);
}

Bytes encode_kept_answers(std::span<const KeptAnswer> answers) {
  v1::KeptAnswers message;
  for (const KeptAnswer& answer : answers) {
    v1::KeptAnswers::Answer& out = *message.add_answers();
    out.set_key(answer.key);
    out.set_commands(static_cast<std::uint32_t>(answer.commands));
    write(answer.reply, *out.mutable_reply());
  }
  return serialize_asset(message);
}

std::optional<std::vector<KeptAnswer>> decode_kept_answers(ByteView bytes) {
  v1::KeptAnswers in;
  if (!parse_quietly(bytes, in)) return std::nullopt;
  std::vector<KeptAnswer> answers;
  for (const v1::KeptAnswers::Answer& answer : in.answers())
    answers.push_back({answer.key(), answer.commands(), read(answer.reply())});
  return answers;
}

Result<ClientRecord> decode_client_record(ByteView bytes) {
  v1::ClientRecord in;
  if (!parse_quietly(bytes, in)) return invalid("a record is malformed");
  switch (in.kind_case()) {
    case v1::ClientRecord::kHello: return read(in.hello());
    case v1::ClientRecord::kPreferences: {
      const Result<Preferences> preferences = read(in.preferences());
      if (!preferences) return preferences.error();
      return ClientRecord(*preferences);
    }
    case v1::ClientRecord::kRequest: return read(in.request());
    case v1::ClientRecord::kWantClip: return ClientRecord(WantClip{in.want_clip()});
    case v1::ClientRecord::kHaveClip: return ClientRecord(HaveClip{in.have_clip()});
    case v1::ClientRecord::kInputs: return ClientRecord(InputRecord{copy_of(in.inputs())});
    case v1::ClientRecord::kQuery: return ClientRecord(QueryRecord{copy_of(in.query())});
    case v1::ClientRecord::KIND_NOT_SET: break;
  }
  return ClientRecord(Unknown());
}

Result<ServerRecord> decode_server_record(ByteView bytes) {
  v1::ServerRecord in;
  if (!parse_quietly(bytes, in)) return invalid("a record is malformed");
  switch (in.kind_case()) {
    case v1::ServerRecord::kWelcome: return read(in.welcome());
    case v1::ServerRecord::kRig:
      return ServerRecord(RigOffer{in.rig().id(), in.rig().name(), read(in.rig().blob())});
    case v1::ServerRecord::kClip: return read(in.clip());
    case v1::ServerRecord::kForgetAsset: return ServerRecord(ForgetAsset{in.forget_asset()});
    case v1::ServerRecord::kEnter: return read(in.enter());
    case v1::ServerRecord::kLeave:
      return ServerRecord(Leave{in.leave().slot(), in.leave().tick(), in.leave().reenters()});
    case v1::ServerRecord::kTrack:
      return ServerRecord(
          TrackChange{in.track().slot(), copy_of(in.track().track()), in.track().request()});
    case v1::ServerRecord::kChanges: return read(in.changes());
    case v1::ServerRecord::kReply: return ServerRecord(read(in.reply()));
    case v1::ServerRecord::kFeed: return ServerRecord(FeedRecord{copy_of(in.feed())});
    case v1::ServerRecord::kAnswer: return ServerRecord(AnswerRecord{copy_of(in.answer())});
    case v1::ServerRecord::kRuling: return read(in.ruling());
    case v1::ServerRecord::KIND_NOT_SET: break;
  }
  return ServerRecord(Unknown());
}

Result<AssetPiece> decode_asset_piece(ByteView bytes) {
  v1::AssetPiece in;
  if (!parse_quietly(bytes, in)) return invalid("a piece of an asset is malformed");
  return AssetPiece{in.id(), copy_of(in.data())};
}

Error decode_goodbye(ByteView bytes) {
  v1::Goodbye in;
  if (!parse_quietly(bytes, in)) return invalid("the server gave a reason that cannot be read");
  return read_error(in.error_code(), in.reason());
}

}  // namespace posewire::wire
