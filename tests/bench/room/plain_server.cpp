#include "tests/bench/room/plain_server.h"

#include <array>
#include <map>

#include "tests/bench/smallest_three.h"
#include "tests/common/codec/takes.h"

namespace posewire::test {
namespace {

class PlainServer final : public ServerUnderLoad {
 public:
  PlainServer(Encoding encoding, host::SecureHost::Setup setup, net::DatagramSink& sink)
      : encoding_(encoding),
        room_(setup.host.options),
        gate_({.key = setup.key,
               .addresses = std::move(setup.addresses),
               .max_connections = room_.options().max_viewers},
              setup.started, sink) {}

  room::Room& room() override { return room_; }

  std::size_t characters_in_sight() const override {
    std::size_t sum = 0;
    for (const auto& [connection, guest] : guests_) sum += guest.sight.size();
    return sum;
  }

  void receive(const net::Address& from, ByteView datagram, Instant now) override {
    const net::ServerEvent event = gate_.receive(from, datagram, now, net::unix_now());
    if (event.kind == net::ServerEvent::Kind::kConnected) {
      guests_.try_emplace(event.connection, event.identity->name, guests_.size() + 1);
    } else if (event.kind == net::ServerEvent::Kind::kPayload) {
      Guest& guest = guests_.at(event.connection);
      const auto packet = guest.channel.accept(event.payload, now);
      if (!packet) return;
      for (const net::Sequence sequence : packet->acked) guest.log.acknowledge(sequence);
    } else if (event.kind == net::ServerEvent::Kind::kDisconnected) {
      guests_.erase(event.connection);
    }
  }

  void tick(Instant now) override {
    room_.finish_tick();
    feeds_.refresh(room_);
    poses_.resize(room_.characters().size());
    for (auto& [connection, guest] : guests_) serve(connection, guest, now);
    gate_.update(now, net::unix_now());
    room_.open_next_tick();
  }

 private:
  struct Guest {
    Guest(std::string viewer, std::size_t id)
        : name(std::move(viewer)),
          sender{Role::kViewer, name, {.viewer = static_cast<std::uint32_t>(id)}} {}

    std::string name;
    room::Sender sender;
    net::Channel channel;
    replication::Outbox outbox{channel};
    replication::Sight sight{sender, outbox};
    replication::PacketLog log;
  };
  struct Coded {
    Bytes bytes;
    Tick tick = -1;
  };
  struct Evaluated {
    anim::Pose pose;
    Tick tick = -1;
    std::map<codec::Level, Coded> coded;
  };

  const anim::Pose& pose_of(const room::Character& character) {
    Evaluated& known = poses_[character.id() - 1];
    if (std::exchange(known.tick, room_.tick()) == room_.tick()) return known.pose;
    if (known.pose.joint_count() == 0) known.pose = character.rig().rest_pose();
    character.timeline().layers_at(room_.time(), layers_);
    anim::blend_reference(character.rig(), layers_, character.spawn().ties, known.pose);
    return known.pose;
  }

  // The fewest bits that keep the first characters, as they stand now, within the tolerance.
  const SmallestThree& coder_for(codec::Level level) {
    SmallestThree& coder = coders_.at(level);
    if (std::exchange(calibrated_.at(level), true)) return coder;
    const auto fits = [&](const std::unique_ptr<room::Character>& character) {
      const anim::Pose& pose = pose_of(*character);
      Placement root;
      anim::Pose decoded = pose;
      coder.encode(character->rig(), {}, pose, bytes_);
      coder.decode(character->rig(), bytes_, root, decoded);
      return world_error(character->rig(), {}, pose, root, decoded) <= codec::tolerance_of(level);
    };
    const auto sample = room_.characters().first(std::min<std::size_t>(poses_.size(), 200));
    for (coder.bits = 4; coder.bits < 24 && !std::ranges::all_of(sample, fits);) ++coder.bits;
    return coder;
  }

  ByteView encode(const room::Character& character, codec::Level level) {
    Bytes* out = &bytes_;
    if (encoding_ == Encoding::kOnce) {
      Coded& known = poses_[character.id() - 1].coded[level];
      if (std::exchange(known.tick, room_.tick()) == room_.tick()) return known.bytes;
      out = &known.bytes;
    }
    coder_for(level).encode(character.rig(), character.root(), pose_of(character), *out);
    return *out;
  }

  void serve(net::ConnectionId connection, Guest& guest, Instant now) {
    constexpr std::size_t kNoBudget = 1 << 30;
    const Tick tick = room_.tick();
    guest.sight.update(room_, feeds_);
    guest.channel.update(now);
    guest.log.take_acknowledged([](wire::Slot, Tick) {});
    const replication::SendPayload send = [&](ByteView payload) {
      return gate_.send(connection, payload, now);
    };
    replication::PacketFlow flow(guest.channel, guest.log, send, now, tick, kNoBudget);
    flow.add_stream(net::Stream::kRecords, kNoBudget);
    flow.add_stream(net::Stream::kAssets, kNoBudget);
    for (replication::View& view : guest.sight.views()) {
      if (view.due > tick) continue;
      const ByteView bytes = encode(view.feed->character(), view.sender.stream()->level());
      // With a baseline's age an entry has its shortest header.
      flow.add_entry({.slot = view.slot, .baseline_age = 1, .bytes = bytes});
      flow.note_frame(view.slot, tick);
      view.schedule_next(tick);
    }
    flow.finish(true);
  }

  Encoding encoding_;
  room::Room room_;
  net::SecureServer gate_;
  replication::Feeds feeds_;
  std::map<net::ConnectionId, Guest> guests_;
  std::vector<Evaluated> poses_;  // In spawn order.
  std::vector<anim::Layer> layers_;
  std::array<SmallestThree, codec::kLevelCount> coders_;
  std::array<bool, codec::kLevelCount> calibrated_{};
  Bytes bytes_;
};

}  // namespace

MakeServer plain_server(Encoding encoding) {
  return [encoding](host::SecureHost::Setup setup, net::DatagramSink& sink) {
    return std::make_unique<PlainServer>(encoding, std::move(setup), sink);
  };
}

}  // namespace posewire::test
