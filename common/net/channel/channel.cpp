#include "common/net/channel/channel.h"

#include <posewire/v1/packet.pb.h>

#include <algorithm>
#include <array>
#include <vector>

#include "common/net/channel/acks.h"
#include "common/net/channel/path_mtu.h"
#include "common/net/channel/receive_stream.h"
#include "common/net/channel/repair.h"
#include "common/net/channel/send_stream.h"
#include "common/net/channel/sent_packets.h"
#include "common/net/channel/ticks.h"
#include "common/net/secure/counters.h"

namespace posewire::net {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t index_of(Stream stream) {
  return static_cast<std::size_t>(stream);
}

constexpr std::size_t kRecords = index_of(Stream::kRecords);
constexpr std::size_t kAssets = index_of(Stream::kAssets);

// Out of any honest peer's reach, and low enough that widening a counter cannot overflow.
constexpr std::int64_t kMaxSequence = std::int64_t{1} << 61;
// A sequence number is sent with at least 13 bits, so that it still widens correctly when a whole
// window of later packets has overtaken it. With its mark, that is the most that two bytes hold.
constexpr std::uint64_t kLeastSequenceSpan = 4096;

// These bound the header: they take five and three bytes as varints.
constexpr std::uint64_t kMaxBacklog = (std::uint64_t{1} << 35) - 1;
constexpr milliseconds kMaxAckDelay(1 << 20);
// `records_sent` and `records_backlog` at their longest, with their tags.
constexpr std::size_t kRecordsEndBytes = 10;

// What a `bytes` field takes up with its tag and length, and the contents that `room` can hold.
std::size_t field_size(std::size_t contents) {
  return contents == 0 ? 0 : 1 + varint_size(contents) + contents;
}

std::size_t field_capacity(std::size_t room) {
  const std::size_t framing = 1 + varint_size(room);
  return room > framing ? room - framing : 0;
}

std::uint64_t end_of(const PieceRanges& pieces) {
  return std::ranges::max(pieces, {}, &Range::end).end;
}

// A packet that has been checked, with its counters widened.
struct Arrival {
  Sequence sequence = 0;
  bool reordered = false;
  std::optional<AckReport> acks;
  std::optional<Tick> tick;
  std::array<ReceiveStream::Pieces, 2> pieces;
  std::uint64_t records_end = 0;
};

}  // namespace

class Channel::Impl final : SentPackets::Listener {
 public:
  explicit Impl(const ChannelOptions& options)
      : out_{SendStream(kRecordsFormat, options.record_bytes,
                        std::min<std::uint64_t>(options.record_queue_bytes, kMaxBacklog)),
             SendStream(kAssetsFormat, options.asset_bytes, options.asset_queue_bytes)},
        in_{ReceiveStream(kRecordsFormat, options.record_bytes),
            ReceiveStream(kAssetsFormat, options.asset_bytes)} {}

  std::span<const Sequence> update(Instant now) {
    sent_.update(now, *this);
    repeater_.update(now, out_[kRecords]);
    prober_.update(now, sent_.path().overdue > Duration{});
    if (prober_.probe_due()) {
      for (SendStream& stream : out_) {
        stream.resend({stream.acked(), stream.acked() + kMaxPayloadBytes});
      }
    }
    return take_losses();
  }

  std::size_t largest_packet(Instant now) const {
    return mtu_.next_limit(now, sent_.path().overdue == Duration{});
  }

  void begin_packet(Instant now, std::optional<Tick> tick, std::size_t limit) {
    const Sequence sequence = sent_.next_sequence();
    building_ = {.time = now, .tick = tick};
    outgoing_.Clear();
    const std::uint64_t unacked = sequence - sent_.newest_acked().value_or(0);
    outgoing_.set_sequence(mark(sequence, std::max(2 * unacked + 2, kLeastSequenceSpan)));
    if (tick && tick_sender_.may_truncate(*tick, sequence)) {
      outgoing_.set_tick_low(
          static_cast<std::uint32_t>(low_bits(static_cast<std::uint64_t>(*tick), kTickLowBits)));
    } else if (tick) {
      outgoing_.set_tick(*tick);
    }

    const auto acks = received_.report(now);
    if (acks) write_acks(*acks);
    building_.reported_until = received_.newest() ? *received_.newest() + 1 : 0;
    ack_owed_ = false;

    const std::size_t header = outgoing_.ByteSizeLong() + (tick ? kRecordsEndBytes : 0);
    room_ = std::max(std::clamp(limit, kMinPacketBytes, largest_packet(now)), header) - header;
    if (acks && !acks->bits.empty()) {
      const std::size_t size = std::min(acks->bits.size(), field_capacity(room_));
      add_field(outgoing_.mutable_ack_bits(), acks->bits.first(size));
    }
  }

  std::size_t add_records(std::size_t limit) {
    SendStream& stream = out_[kRecords];
    const std::uint64_t sent_before = stream.sent();
    const std::size_t size = add_pieces(kRecords, outgoing_.mutable_records(), limit);
    if (size > 0) {
      repeater_.on_sent({sent_before, stream.sent()}, stream, sent_.path().loss, building_.time);
    }
    return size;
  }

  std::size_t add_assets(std::size_t limit) {
    return add_pieces(kAssets, outgoing_.mutable_assets(), limit);
  }

  bool add_whole(std::string* field, ByteView contents) {
    if (contents.size() > field_capacity(room_) || !field->empty()) return false;
    add_field(field, contents);
    return true;
  }

  Outgoing finish_packet() {
    if (building_.tick) write_records_end();
    const std::size_t size = outgoing_.ByteSizeLong();
    outgoing_.SerializeWithCachedSizesToArray(payload_.data());
    room_ = 0;

    const bool has_assets = !outgoing_.assets().empty();
    const bool has_records = !outgoing_.records().empty();
    const bool only_assets = has_assets && !has_records && outgoing_.poses().empty();
    const Outgoing result{
        .payload = ByteView(payload_).first(size),
        .sequence = sent_.next_sequence(),
        .asset_bytes = only_assets ? size : field_size(outgoing_.assets().size())};
    building_.bytes = static_cast<std::uint16_t>(size);
    building_.wants_ack = wants_ack(outgoing_);
    if (has_records || has_assets) prober_.on_sent(building_.time);
    mtu_.on_sent(result.sequence, size, building_.time);
    sent_.add(building_, *this);

    stats_.bytes_sent += size;
    stats_.asset_bytes_sent += result.asset_bytes;
    return result;
  }

  std::optional<Incoming> accept(ByteView payload, Instant now) {
    Arrival arrival;
    if (!read_sequence(payload, arrival)) return drop(stats_.malformed);
    if (!received_.is_fresh(arrival.sequence)) return drop(stats_.duplicates);
    if (!read_acks(arrival) || !read_tick(arrival) || !read_streams(arrival)) {
      return drop(stats_.malformed);
    }
    if (!health_ || !in_[kRecords].has_room_for(arrival.pieces[kRecords]) ||
        !in_[kAssets].has_room_for(arrival.pieces[kAssets])) {
      return drop(stats_.overflowed);
    }

    acked_.clear();
    apply(arrival, now);
    stats_.bytes_received += payload.size();
    return Incoming{.sequence = arrival.sequence,
                    .reordered = arrival.reordered,
                    .tick = arrival.tick,
                    .poses = bytes_of(incoming_.poses()),
                    .parity = bytes_of(incoming_.parity()),
                    .acked = acked_,
                    .lost = take_losses()};
  }

 private:
  friend class Channel;

  static bool wants_ack(const v1::Packet& packet) {
    return !packet.records().empty() || !packet.poses().empty() || !packet.assets().empty() ||
           !packet.parity().empty();
  }

  static std::nullopt_t drop(std::uint64_t& counter) {
    ++counter;
    return std::nullopt;
  }

  // New records go out even in silence: there are few, and it may be only the way back that is
  // down.
  SendStream::Source source_for(std::size_t stream) const {
    if (!prober_.holding_back()) return SendStream::Source::kAnything;
    return stream == kRecords ? SendStream::Source::kNewData : SendStream::Source::kNothing;
  }

  std::size_t add_field(std::string* field, ByteView contents) {
    field->assign(text_of(contents));
    room_ -= field_size(contents.size());
    return field_size(contents.size());
  }

  std::size_t add_pieces(std::size_t stream, std::string* field, std::size_t limit) {
    if (!field->empty()) return 0;
    ByteWriter writer({payload_.data(), field_capacity(std::min(limit, room_))});
    building_.pieces[stream] = out_[stream].write(source_for(stream), writer);
    return add_field(field, writer.written());
  }

  void write_acks(const AckReport& acks) {
    // The peer widens this upward from the newest that it has seen acknowledged.
    const std::uint64_t known = std::max<std::uint64_t>(received_.heard_until(), 1) - 1;
    const auto delay = std::clamp(std::chrono::floor<milliseconds>(acks.delay), {}, kMaxAckDelay);
    outgoing_.set_ack(mark(acks.newest, acks.newest - known));
    outgoing_.set_ack_delay(static_cast<std::uint32_t>(delay.count()));
    outgoing_.set_ack_run(static_cast<std::uint32_t>(acks.run));
  }

  void write_records_end() {
    const SendStream& stream = out_[kRecords];
    std::uint64_t stated = end_of(building_.pieces[kRecords]);
    if (stated == 0) {
      if (stream.acked() == stream.queued()) return;
      stated = stream.sent();
      outgoing_.set_records_sent(
          static_cast<std::uint32_t>(low_bits(stated, kRecordsFormat.offset_bits)));
    }
    outgoing_.set_records_backlog(stream.queued() - stated);
  }

  bool read_sequence(ByteView payload, Arrival& arrival) {
    if (payload.size() > kMaxPayloadBytes ||
        !incoming_.ParseFromArray(payload.data(), static_cast<int>(payload.size()))) {
      return false;
    }
    const auto bits = marked_bits(incoming_.sequence());
    if (!bits) return false;
    const auto newest = static_cast<std::int64_t>(received_.newest().value_or(0));
    const std::int64_t sequence = widen_near(newest, incoming_.sequence(), *bits);
    arrival.sequence = static_cast<Sequence>(sequence);
    arrival.reordered = sequence < newest;
    return sequence >= 0 && sequence < kMaxSequence;
  }

  bool read_acks(Arrival& arrival) const {
    // A later packet has told all that an overtaken one could.
    if (incoming_.ack() == 0 || arrival.reordered) return true;
    const auto bits = marked_bits(incoming_.ack());
    if (!bits) return false;
    const auto known = static_cast<std::int64_t>(sent_.newest_acked().value_or(0));
    const AckReport& acks = arrival.acks.emplace(
        AckReport{.newest = static_cast<Sequence>(widen_from(known, incoming_.ack(), *bits)),
                  .delay = milliseconds(incoming_.ack_delay()),
                  .run = incoming_.ack_run(),
                  .bits = bytes_of(incoming_.ack_bits())});
    return acks.newest < sent_.next_sequence() && acks.reach() <= acks.newest &&
           acks.reach() < SequenceWindow::kSize;
  }

  bool read_tick(Arrival& arrival) const {
    if (incoming_.has_tick_low()) {
      arrival.tick = tick_receiver_.widen(incoming_.tick_low(), arrival.sequence);
      if (!arrival.tick || incoming_.has_tick()) return false;
    } else if (incoming_.has_tick()) {
      arrival.tick = incoming_.tick();
    }
    return !arrival.tick || (*arrival.tick >= -kMaxTick && *arrival.tick <= kMaxTick);
  }

  bool read_streams(Arrival& arrival) const {
    const auto records = in_[kRecords].parse(bytes_of(incoming_.records()));
    const auto assets = in_[kAssets].parse(bytes_of(incoming_.assets()));
    if (!records || !assets || incoming_.records_backlog() > kMaxBacklog) return false;
    arrival.pieces = {*records, *assets};
    std::optional<std::uint64_t> stated = end_of(records->ranges);
    if (incoming_.has_records_sent()) {
      stated = in_[kRecords].widen_offset(incoming_.records_sent());
      if (!stated || records->count > 0) return false;
    }
    arrival.records_end = *stated + incoming_.records_backlog();
    return true;
  }

  void apply(const Arrival& arrival, Instant now) {
    received_.add(arrival.sequence, now);
    if (arrival.reordered) sent_.unreport_from(arrival.sequence);
    ack_owed_ = ack_owed_ || wants_ack(incoming_);
    if (arrival.acks) {
      sent_.apply(*arrival.acks, now, *this);
      if (sent_.path().overdue == Duration{}) prober_.update(now, false);
    }
    for (const std::size_t stream : {kRecords, kAssets}) {
      if (health_) health_ = in_[stream].write(arrival.pieces[stream]);
    }
    if (!health_) return;
    if (arrival.tick) {
      tick_receiver_.on_received(*arrival.tick, arrival.sequence);
      completion_.expect(*arrival.tick, arrival.records_end);
    }
    completion_.advance(in_[kRecords].received());
  }

  void on_acked(Sequence sequence, const SentPacket& packet) override {
    acked_.push_back(sequence);
    mtu_.on_acked(sequence, packet.bytes);
    received_.confirm_heard(packet.reported_until);
    if (packet.tick) tick_sender_.on_acked(*packet.tick, sequence);
    for (const std::size_t stream : {kRecords, kAssets}) {
      for (const Range& range : packet.pieces[stream]) out_[stream].acknowledge(range);
    }
  }

  void on_lost(Sequence sequence, const SentPacket& packet) override {
    unreported_losses_.push_back(sequence);
    mtu_.on_lost(sequence, packet.bytes);
    for (const std::size_t stream : {kRecords, kAssets}) {
      for (const Range& range : packet.pieces[stream]) out_[stream].resend(range);
    }
  }

  // Losses are gathered apart, because sending can cause them while the caller reads the last lot.
  std::span<const Sequence> take_losses() {
    lost_.assign(unreported_losses_.begin(), unreported_losses_.end());
    unreported_losses_.clear();
    std::ranges::sort(lost_);
    return lost_;
  }

  std::array<SendStream, 2> out_;
  SentPackets sent_;
  TickSender tick_sender_;
  Repeater repeater_;
  Prober prober_;
  v1::Packet outgoing_;
  SentPacket building_;
  std::size_t room_ = 0;
  std::array<std::uint8_t, kMaxPayloadBytes>
      payload_{};  // Also scratch space until it is finished.

  std::array<ReceiveStream, 2> in_;
  ReceivedPackets received_;
  TickReceiver tick_receiver_;
  Completion completion_;
  v1::Packet incoming_;
  bool ack_owed_ = false;
  Status health_;

  PathMtu mtu_;
  std::vector<Sequence> acked_;
  std::vector<Sequence> lost_;
  std::vector<Sequence> unreported_losses_;
  ChannelStats stats_;
};

Channel::Channel(const ChannelOptions& options) : impl_(std::make_unique<Impl>(options)) {}
Channel::Channel(Channel&&) noexcept = default;
Channel& Channel::operator=(Channel&&) noexcept = default;
Channel::~Channel() = default;

Status Channel::send(Stream stream, ByteView message) {
  return impl_->out_[index_of(stream)].push(message);
}

Status Channel::send(Stream stream, std::shared_ptr<const Bytes> message) {
  return impl_->out_[index_of(stream)].push(std::move(message));
}

std::size_t Channel::queued_bytes(Stream stream) const {
  const StreamProgress offsets = progress(stream);
  return offsets.queued - offsets.acked;
}

StreamProgress Channel::progress(Stream stream) const {
  const SendStream& out = impl_->out_[index_of(stream)];
  return {out.queued(), out.sent(), out.acked()};
}

std::optional<ByteView> Channel::receive(Stream stream) {
  return impl_->in_[index_of(stream)].pop();
}

void Channel::set_receive_limit(Stream stream, std::size_t bytes) {
  impl_->in_[index_of(stream)].set_message_limit(bytes);
}

const Status& Channel::health() const {
  return impl_->health_;
}

std::span<const Sequence> Channel::update(Instant now) {
  return impl_->update(now);
}

bool Channel::has_data(Stream stream) const {
  return impl_->out_[index_of(stream)].has_data(impl_->source_for(index_of(stream)));
}

bool Channel::ack_owed() const {
  return impl_->ack_owed_;
}

std::size_t Channel::largest_packet(Instant now) const {
  return impl_->largest_packet(now);
}

std::size_t Channel::path_mtu() const {
  return impl_->mtu_.size();
}

void Channel::begin_packet(Instant now, std::optional<Tick> tick, std::size_t limit) {
  impl_->begin_packet(now, tick, limit);
}

std::size_t Channel::add_records(std::size_t limit) {
  return impl_->add_records(limit);
}

std::size_t Channel::add_assets(std::size_t limit) {
  return impl_->add_assets(limit);
}

std::size_t Channel::room() const {
  return field_capacity(impl_->room_);
}

bool Channel::add_poses(ByteView poses) {
  return impl_->add_whole(impl_->outgoing_.mutable_poses(), poses);
}

bool Channel::add_parity(ByteView parity) {
  return impl_->add_whole(impl_->outgoing_.mutable_parity(), parity);
}

Sequence Channel::next_sequence() const {
  return impl_->sent_.next_sequence();
}

Channel::Outgoing Channel::finish_packet() {
  return impl_->finish_packet();
}

std::optional<Channel::Incoming> Channel::accept(ByteView payload, Instant now) {
  return impl_->accept(payload, now);
}

std::optional<Tick> Channel::complete_through() const {
  return impl_->completion_.through();
}

const PathStats& Channel::path() const {
  return impl_->sent_.path();
}

ChannelStats Channel::stats() const {
  ChannelStats stats = impl_->stats_;
  stats.path = path();
  stats.incoming_loss = impl_->received_.loss();
  return stats;
}

}  // namespace posewire::net
