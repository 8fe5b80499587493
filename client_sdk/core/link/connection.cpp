#include "client_sdk/core/link/connection.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/commands/check_command.h"

namespace posewire::sdk {
namespace {

using namespace std::chrono_literals;
using net::Stream;

constexpr std::size_t kUploadBytesPerSecond = std::size_t{4} << 20;
constexpr Duration kUsualUpdateInterval = 16ms;
// A game at hundreds of frames a second need not send in each of them.
constexpr Duration kAckSpacing = 12ms;
// More would leave a packet no room for a live pose, so they go in a record. Those pile up in an
// outage, and past the second bound the inputs stay where newer ones can replace them.
constexpr std::size_t kMostInputBytes = 600;
constexpr std::size_t kMostUnacknowledgedInputBytes = std::size_t{32} << 10;

// Inputs go whatever congestion control says, and may take all that it allows. A play must not
// wait.
constexpr std::size_t kRecordBytesInAnyPacket = 128;

constexpr std::size_t kLargestPiece = std::size_t{64} << 10;

}  // namespace

Connection::Connection(const Setup& setup, Inbox& inbox)
    : setup_(setup),
      inbox_(&inbox),
      channel_(
          {.record_bytes = wire::kLargestRecord, .record_queue_bytes = 2 * wire::kLargestRecord}),
      budget_(kUploadBytesPerSecond, kUsualUpdateInterval),
      assets_(setup.storage, outgoing_, setup.launch),
      commands_(setup.last_command),
      queries_(setup.last_query, outgoing_, inbox) {
  channel_.set_receive_limit(Stream::kAssets, kLargestPiece);
  assets_.fetch_all(setup.preferences.mode == Mode::kHybrid);
  outgoing_.emplace_back(wire::make_hello(setup.abilities, setup.preferences));
  if (setup.focus) commands_.kept_focus().note_restored(commands_.add(*setup.focus));
}

Status Connection::take_welcome(wire::Welcome welcome) {
  const Result<wire::Agreement> agreement = wire::accept_welcome(setup_.abilities, welcome);
  if (!agreement) return agreement.error();
  const TickRate rate(welcome.tick_rate);
  clock_.emplace(rate.interval());
  replica_ = std::make_unique<Replica>(rate, assets_, setup_.last_character);
  commands_.kept_focus().set_viewer(welcome.viewer);
  welcome_ = std::move(welcome);
  entry_format_ = agreement->entry_format();
  if (has_inputs()) live_poses_.use_baselines();
  if (setup_.follows_feed && check_answers_queries()) queries_.follow_feed(true);
  return assets_.use_codec(*agreement->codec, welcome_->tables);
}

// One track that cannot be shown is no reason to lose all the others.
Status Connection::forgive_unknown(Status taken) {
  if (taken || taken.error().code != ErrorCode::kNotFound) return taken;
  ++packets_rejected_;
  return {};
}

Status Connection::take_leave(const wire::Leave& leave) {
  commands_.vacate(leave.slot);
  live_poses_.vacate(leave.slot);
  return replica_->leave(leave);
}

void Connection::settle_predictions(std::size_t first_reply, Tick tick) {
  for (const Reply& reply : std::span(inbox_->replies).subspan(first_reply)) {
    if (reply.outcome.refusal) replica_->refused(reply.command);
  }
  const CommandId through = commands_.answered_through();
  if (std::exchange(answered_through_, through) != through) replica_->answered(through, tick);
}

Status Connection::take_reply(wire::Reply reply) {
  const std::size_t first = inbox_->replies.size();
  const Tick tick = reply.tick;
  Status taken = commands_.take_reply(std::move(reply), inbox_->replies);
  if (taken) settle_predictions(first, tick);
  return taken;
}

Status Connection::take(wire::ServerRecord record) {
  if (welcome_.has_value() == std::holds_alternative<wire::Welcome>(record)) {
    return invalid("the first record, and only the first, must be a welcome");
  }
  return std::visit(
      Overloaded{
          [](const wire::Unknown&) { return Status(); },
          [&](wire::Welcome& welcome) { return take_welcome(std::move(welcome)); },
          [&](wire::RigOffer& offer) { return assets_.offer(std::move(offer)); },
          [&](wire::ClipOffer& offer) { return assets_.offer(std::move(offer)); },
          [&](const wire::ForgetAsset& asset) {
            assets_.forget(asset.id);
            return Status();
          },
          [&](wire::Enter& enter) { return replica_->enter(std::move(enter)); },
          [&](const wire::Leave& leave) { return take_leave(leave); },
          [&](wire::Ruling& ruling) { return replica_->take_ruling(std::move(ruling)); },
          [&](const wire::TrackChange& change) {
            return forgive_unknown(replica_->change_track(change));
          },
          [&](const wire::Changes& changes) {
            return forgive_unknown(replica_->take_changes(changes));
          },
          [&](wire::Reply& reply) { return take_reply(std::move(reply)); },
          [&](const wire::FeedRecord& feed) { return wire::decode_feed(feed.feed, inbox_->feed); },
          [&](const wire::AnswerRecord& answer) { return queries_.take_answer(answer.answer); },
      },
      record);
}

Status Connection::read_streams() {
  while (const std::optional<ByteView> bytes = channel_.receive(Stream::kRecords)) {
    Result<wire::ServerRecord> record = wire::decode_server_record(*bytes);
    if (!record) return record.error();
    if (Status taken = take(*std::move(record)); !taken) return taken;
  }
  while (const std::optional<ByteView> bytes = channel_.receive(Stream::kAssets)) {
    const Result<wire::AssetPiece> piece = wire::decode_asset_piece(*bytes);
    if (!piece) return piece.error();
    if (Status taken = assets_.receive(*piece); !taken) return taken;
  }
  return channel_.health();
}

void Connection::receive(ByteView payload, Instant now) {
  if (ended_) return;
  const std::optional<net::Channel::Incoming> packet = channel_.accept(payload, now);
  if (!packet) {
    ++packets_rejected_;
    return;
  }
  const std::optional<ByteView> rebuilt = parity_.note(*packet, payload);
  take_packet(*packet);
  if (!rebuilt || ended_) return;
  if (const auto repaired = channel_.accept(*rebuilt, now)) take_packet(*repaired);
}

void Connection::take_packet(const net::Channel::Incoming& packet) {
  for (const net::Sequence sequence : packet.acked) live_poses_.acknowledge(sequence);
  if (!packet.tick && !packet.poses.empty()) {
    return end(located("the server closed the connection", wire::decode_goodbye(packet.poses)));
  }
  // Records first: the poses beside them may be of characters that they introduce.
  if (const Status read = read_streams(); !read)
    return end(located("the server broke the protocol", read.error()));
  if (!welcome_ || !packet.tick) return;
  const TickRate rate(welcome_->tick_rate);
  const bool plausible = wire::is_plausible(*packet.tick, rate);
  if (plausible) {
    newest_tick_ = std::max(newest_tick_, *packet.tick);
    clock_->observe(rate.time_of(*packet.tick));
  }
  const wire::EntryReader entries(packet.poses, entry_format_);
  if (!plausible || !replica_->add_poses(*packet.tick, entries)) ++packets_rejected_;
}

void Connection::advance(Instant now) {
  const double elapsed = started_ ? to_seconds(now - advanced_at_) : 0;
  if (!started_) started_ = now;
  advanced_at_ = now;
  if (ended_ || !clock_) return;
  assets_.continue_baking();
  clock_->advance(now, channel_.stats().incoming_loss);
  if (!clock_->started()) return;
  replica_->set_held(clock_->is_held() && !pinned_display_);
  replica_->advance(pinned_display_.value_or(clock_->time()), channel_.complete_through(),
                    inbox_->events);
  starved_ += (replica_->starved_share() - starved_) * std::clamp(elapsed, 0.0, 1.0);
}

void Connection::queue_records() {
  std::size_t queued = 0;
  while (queued < outgoing_.size() &&
         channel_.send(Stream::kRecords, wire::encode(outgoing_[queued])))
    ++queued;
  outgoing_.erase(outgoing_.begin(), outgoing_.begin() + static_cast<std::ptrdiff_t>(queued));
  if (!welcome_) return;
  // A request that is too large is refused here.
  const std::size_t first = inbox_->replies.size();
  commands_.flush(channel_, welcome_->role, inbox_->replies);
  if (inbox_->replies.size() > first) settle_predictions(first, 0);
}

ByteView Connection::due_inputs(Instant now, Duration tick) {
  const Duration waited = inputs_sent_ ? now - *inputs_sent_ : tick;
  const ByteView inputs = waited >= tick * 2 / 5 ? commands_.inputs() : ByteView();
  if (inputs.size() <= kMostInputBytes) return inputs;
  if (waited >= tick * 3 / 4 &&
      channel_.queued_bytes(Stream::kRecords) < kMostUnacknowledgedInputBytes) {
    commands_.spill_inputs();
    queue_records();
    inputs_sent_ = now;
  }
  return {};
}

void Connection::add_unreliable(ByteView inputs, Instant now) {
  const std::size_t taken = inputs.size() + wire::kOwnerStreamsFraming;
  const ByteView poses =
      live_poses_.write(stamp_of(now), channel_.next_sequence(), channel_.room() - taken);
  if (inputs.empty() && poses.empty()) return;
  unreliable_.clear();
  if (has_inputs()) wire::encode({inputs, poses}, unreliable_);
  channel_.add_poses(has_inputs() ? ByteView(unreliable_) : poses);
  if (!inputs.empty()) inputs_sent_ = now;
}

void Connection::transmit(Instant now, const SendPayload& send) {
  if (ended_) return;
  queue_records();
  channel_.update(now);
  std::size_t allowance = budget_.allowance(now, channel_.path());
  const Duration tick = welcome_ ? TickRate(welcome_->tick_rate).interval() : kUsualUpdateInterval;
  live_poses_.select(stamp_of(now), tick);

  // The server wants inputs once a tick. They ride with its acknowledgement if they can, because a
  // packet of their own would cost as much again.
  ByteView inputs = due_inputs(now, tick);
  const bool is_overdue = !inputs.empty() && (!inputs_sent_ || now - *inputs_sent_ >= tick * 8 / 5);
  bool must_send = is_overdue || (channel_.ack_owed() && now - last_sent_ >= kAckSpacing);

  while (true) {
    const bool may_send = allowance >= net::kMaxDatagramBytes;
    const bool has_data = channel_.has_data(Stream::kRecords) || channel_.has_data(Stream::kAssets);
    if (!must_send && !live_poses_.has_selected() && !(may_send && has_data)) return;

    channel_.begin_packet(now, std::nullopt);
    add_unreliable(std::exchange(inputs, {}), now);
    channel_.add_records(may_send ? channel_.room() : kRecordBytesInAnyPacket);
    if (may_send) channel_.add_assets();
    const std::size_t sent = send(channel_.finish_packet().payload);
    budget_.spend(sent);
    allowance = sent == 0 ? 0 : allowance - std::min(allowance, sent);
    last_sent_ = now;
    must_send = false;
  }
}

void Connection::end(const Error& reason) {
  if (ended_) return;
  ended_ = reason;
  const Error unanswered{ErrorCode::kUnavailable,
                         "the connection ended before the server answered"};
  commands_.fail_all(unanswered, inbox_->replies);
  queries_.fail_all(unanswered);
  if (!replica_) return;
  for (const Character& character : replica_->shown()) {
    inbox_->events.add({EventKind::kLeft, to_seconds(clock_->time()), character.name()});
  }
}

Connection::Setup Connection::successor() const {
  Setup next = setup_;
  next.last_command = commands_.last_id();
  next.last_query = queries_.last_id();
  next.focus = commands_.kept_focus().focus();
  if (replica_) next.last_character = replica_->last_id();
  return next;
}

ClientStats Connection::stats() const {
  const net::ChannelStats channel = channel_.stats();
  return {.round_trip = to_seconds(channel.path.rtt),
          .loss = channel.incoming_loss,
          .delay = clock_ ? to_seconds(clock_->buffering() + channel.path.min_rtt / 2) : 0,
          .starved = starved_,
          .poses_received = replica_ ? replica_->poses_received() : 0,
          .packets_rejected = packets_rejected_};
}

Commander Connection::commander() {
  constexpr Duration kMargin = 100ms;
  const RoomTime newest = clock_ ? clock_->newest() : RoomTime();
  return {assets_,
          commands_,
          setup_.storage,
          replica(),
          newest + channel_.path().rtt + kMargin,
          stamp_of(advanced_at_),
          has_inputs(),
          welcome_ ? welcome_->role : Role::kViewer};
}

Result<RemoteCharacter*> Connection::in_sight(std::string_view character) const {
  RemoteCharacter* found = replica() != nullptr ? replica_->find_shown(character) : nullptr;
  if (found != nullptr && !found->left_at()) return found;
  return make_error(ErrorCode::kNotFound, "character {} is not in sight", quote(character));
}

Status Connection::stream_pose(std::string_view character, std::span<const JointPose> joints) {
  const Result<RemoteCharacter*> found = in_sight(character);
  if (!found) return found.error();
  RemoteCharacter& target = **found;
  if (!target.entry().owned && welcome_->role != Role::kController) {
    return make_error(ErrorCode::kForbidden, "this viewer does not own character {}",
                      quote(character));
  }
  if (!target.entry().owner_commands && welcome_->role != Role::kController)
    return make_error(ErrorCode::kForbidden, "{} was spawned without owner_commands",
                      quote(character));
  Status set = live_poses_.set(target, joints, *assets_.codec(), stamp_of(advanced_at_));
  // Without the server's rulings, a refusal or a ragdoll would never show.
  if (!set || !target.entry().owned || !has_inputs()) return set;
  return target.predict_live_pose(live_poses_.pose(), live_poses_.joints());
}

Status Connection::set_local_root(std::string_view character,
                                  const std::optional<WorldTransform>& root) {
  const Result<RemoteCharacter*> found = in_sight(character);
  if (!found) return found.error();
  std::optional<Placement> place;
  if (root) {
    if (Status valid = check_command(Move{"root", root->position, root->rotation}); !valid)
      return valid;
    place = {to_glm(root->position), glm::normalize(to_glm(root->rotation))};
  }
  (*found)->set_local_root(place);
  return {};
}

void Connection::set_mode(Mode mode) {
  if (std::exchange(setup_.preferences.mode, mode) == mode) return;
  outgoing_.emplace_back(setup_.preferences);
  assets_.fetch_all(mode == Mode::kHybrid);
}

Status Connection::set_quality(double tolerance, std::uint32_t budget) {
  const wire::Preferences wanted{setup_.preferences.mode, tolerance, budget,
                                 setup_.preferences.motion_tolerance};
  if (Status valid = wire::check(wanted); !valid) return valid;
  if (tolerance != setup_.preferences.tolerance || budget != setup_.preferences.budget)
    outgoing_.emplace_back(wanted);
  setup_.preferences = wanted;
  return {};
}

Status Connection::check_answers_queries() const {
  if (ended_ || !welcome_) return Error{ErrorCode::kUnavailable, "the client is not connected"};
  if ((welcome_->capabilities & wire::kQueries) != 0) return {};
  return Error{ErrorCode::kUnavailable, "the server is too old to answer queries"};
}

Result<QueryId> Connection::ask(wire::Query query) {
  if (Status able = check_answers_queries(); !able) return able.error();
  return queries_.ask(std::move(query));
}

Status Connection::follow_feed(bool follows) {
  if (Status able = check_answers_queries(); !able) return able;
  if (welcome_->role != Role::kController)
    return Error{ErrorCode::kForbidden, "only a controller may follow the feed"};
  if (std::exchange(setup_.follows_feed, follows) != follows) queries_.follow_feed(follows);
  return {};
}

}  // namespace posewire::sdk
