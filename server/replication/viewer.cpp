#include "server/replication/viewer.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/base/overloaded.h"

namespace posewire::replication {
namespace {

using net::Stream;

constexpr Duration kLongestSilence = std::chrono::milliseconds(200);

const wire::Blob& tables_blob() {
  static const ByteView bytes = codec::Tables::built_in().bytes();
  static const wire::Blob blob{wire::content_hash(bytes), static_cast<std::uint32_t>(bytes.size())};
  return blob;
}

}  // namespace

Viewer::Viewer(std::uint32_t id, std::string name, Role role, const RoomOptions& options)
    : name_(std::move(name)),
      sender_{role, name_, {.viewer = id}},
      channel_(
          {.record_bytes = wire::kLargestRecord, .record_queue_bytes = 2 * wire::kLargestRecord}),
      budget_(std::min(wire::Preferences().budget, options.max_viewer_budget),
              TickRate(options.tick_rate).interval()),
      outbox_(channel_),
      sight_(sender_, outbox_) {
  channel_.set_receive_limit(Stream::kRecords, wire::largest_record_from(role));
  if (!sender_.is_controller()) channel_.set_receive_limit(Stream::kAssets, 0);
}

Status Viewer::status() const {
  if (!status_) return status_;
  return outbox_.status() ? channel_.health() : outbox_.status();
}

std::optional<ByteView> Viewer::receive(ByteView payload, Instant now) {
  const std::optional<net::Channel::Incoming> packet = channel_.accept(payload, now);
  if (!packet) return std::nullopt;
  for (const net::Sequence sequence : packet->acked) log_.acknowledge(sequence);
  return packet->poses;
}

void Viewer::prefer(wire::Preferences preferences, const room::Room& room) {
  preferences.budget = std::min(preferences.budget, room.options().max_viewer_budget);
  budget_.set_cap(preferences.budget);
  sight_.set_preferences(preferences);
}

void Viewer::greet(const wire::Hello& hello, const room::Room& room) {
  if (hello.protocol < wire::kProtocolVersion ||
      std::ranges::find(hello.codecs, codec::kCodecId) == hello.codecs.end()) {
    status_ = invalid("the client is too old: this server needs protocol {} and codec {}",
                      wire::kProtocolVersion, codec::kCodecId);
    return;
  }
  greeted_ = true;
  prefer(hello.preferences, room);
  outbox_.send(wire::Welcome{wire::kProtocolVersion, codec::kCodecId, room.options().tick_rate,
                             tables_blob(), sender_.role, name_});
  if (hello.tables_hash != tables_blob().hash)
    outbox_.send_tables(codec::Tables::built_in().bytes());
}

void Viewer::act_on(wire::ClientRecord record, const room::Room& room) {
  if (greeted_ == std::holds_alternative<wire::Hello>(record)) {
    status_ = invalid("the first record, and only the first, must be a hello");
    return;
  }
  std::visit(Overloaded{
                 [](const wire::Unknown&) {},
                 [&](const wire::Hello& hello) { greet(hello, room); },
                 [&](const wire::Preferences& preferences) { prefer(preferences, room); },
                 [&](wire::Request& request) { arriving_ = std::move(request); },
                 [&](const wire::WantClip& want) { outbox_.want(want.id, room.library()); },
                 [&](const wire::HaveClip& have) { outbox_.have(have.id); },
             },
             record);
}

bool Viewer::collect_uploads() {
  if (!sender_.is_controller()) return true;
  for (Command& command : arriving_->batch.commands) {
    Load* load = std::get_if<Load>(&command);
    if (load == nullptr || !load->path.empty() || !load->data.empty()) continue;
    const std::optional<ByteView> upload = channel_.receive(Stream::kAssets);
    if (!upload) return false;
    load->data.assign(upload->begin(), upload->end());
  }
  return true;
}

std::optional<wire::Request> Viewer::next_request(const room::Room& room) {
  while (status_ && !arriving_) {
    const std::optional<ByteView> bytes = channel_.receive(Stream::kRecords);
    if (!bytes) break;
    Result<wire::ClientRecord> record = wire::decode_client_record(*bytes);
    if (record) {
      act_on(*std::move(record), room);
    } else {
      status_ = record.error();
    }
  }
  if (!arriving_ || !collect_uploads()) return std::nullopt;
  return std::exchange(arriving_, std::nullopt);
}

ViewerTraffic Viewer::send_tick(const room::Room& room, Feeds& feeds, Instant now,
                                const SendPayload& send) {
  if (!greeted_) return {};
  sight_.update(room, feeds);
  // Not as they arrive, but now that the views are in the cache.
  log_.take_acknowledged([this](wire::Slot slot, Tick frame_tick) {
    if (View* view = sight_.view_at(slot)) view->sender.acknowledge(frame_tick);
  });
  for (wire::Reply& reply : replies_) outbox_.send(std::move(reply));
  replies_.clear();
  if (!outbox_.status()) return {};
  const ViewerTraffic sent = send_packets(room.tick(), room.rate().interval(), now, send);
  traffic_ += sent;
  return sent;
}

ViewerTraffic Viewer::send_packets(Tick tick, Duration interval, Instant now,
                                   const SendPayload& send) {
  channel_.update(now);
  const std::size_t allowance = budget_.allowance(now, channel_.path());
  outbox_.feed_clips(allowance);
  // Their share is saved up too, or a small budget would give them nothing but slivers.
  const auto per_tick =
      static_cast<std::size_t>(static_cast<double>(budget_.rate()) * to_seconds(interval));
  asset_credit_ = std::min(asset_credit_ + per_tick / (outbox_.is_sending_rig() ? 2 : 4),
                           per_tick + net::kMaxPayloadBytes);
  PacketFlow flow(channel_, log_, send, now, tick, allowance);

  // A pose too large for one tick's allowance goes once enough has been saved up.
  const std::size_t blocked = scheduler_.blocked_bytes();
  const bool saving_up =
      blocked != 0 && flow.room_for_entries() < std::min(2 * blocked, codec::kMaxPartBytes + 64);
  std::size_t frames = 0;
  if (!saving_up) {
    // Each kind is sure of a share, so none can stall another; what poses leave goes to the rest.
    const std::size_t shared = allowance - std::min(allowance, blocked + (blocked != 0 ? 128 : 0));
    flow.add_stream(Stream::kRecords, shared / 2);
    flow.add_stream(Stream::kAssets, std::min(asset_credit_, allowance / 2));
    asset_credit_ -= std::min(asset_credit_, allowance / 2);
    frames = scheduler_.send(sight_, outbox_, tick, flow);
    if (scheduler_.blocked_bytes() == 0) {
      flow.add_stream(Stream::kRecords, allowance);
      flow.add_stream(Stream::kAssets, allowance);
    }
  }
  flow.finish(scheduler_.blocked_bytes() == 0 || now - last_sent_ >= kLongestSilence);

  if (flow.spent() != 0) {
    budget_.spend(flow.spent());
    last_sent_ = now;
  }
  return {flow.spent(), flow.spent_on_poses(), flow.spent_on_assets(), frames};
}

void Viewer::send_goodbye(const Error& reason, Instant now, const SendPayload& send) {
  constexpr int kCopies = 5;
  const Bytes goodbye = wire::encode_goodbye(reason);
  for (int copy = 0; copy < kCopies; ++copy) {
    channel_.begin_packet(now, std::nullopt);
    channel_.add_poses(goodbye);
    send(channel_.finish_packet().payload);
  }
}

}  // namespace posewire::replication
