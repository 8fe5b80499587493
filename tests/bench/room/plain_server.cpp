#include "tests/bench/room/plain_server.h"

#include <array>
#include <map>

#include "server/content/packs.h"
#include "tests/bench/smallest_three.h"
#include "tests/common/codec/takes.h"

namespace posewire::test {
namespace {

class PlainServer final : public ServerUnderLoad {
 public:
  PlainServer(Encoding encoding, Sending sending, host::SecureHost::Setup setup,
              net::DatagramSink& sink)
      : encoding_(encoding),
        sending_(sending),
        room_(setup.host.options),
        gate_({.key = setup.key,
               .addresses = std::move(setup.addresses),
               .max_connections = room_.options().max_viewers},
              setup.started, sink),
        replicated_(room_.options()) {
    content::load_built_in_rigs(room_);
  }

  room::Room& room() override { return room_; }

  std::size_t relevant_characters() const override {
    std::size_t sum = 0;
    for (const auto& [connection, guest] : guests_) sum += guest.interest.subscriptions().size();
    return sum;
  }

  void receive(const net::Address& from, ByteView datagram, Instant now) override {
    const net::ServerEvent event = gate_.receive(from, datagram, now, net::unix_now());
    if (event.kind == net::ServerEvent::Kind::kConnected) {
      const auto send = [this, connection = event.connection](ByteView payload, Instant time) {
        return sending_ == Sending::kBatches ? gate_.hold(connection, payload, time)
                                             : gate_.send(connection, payload, time);
      };
      guests_.try_emplace(event.connection, event.identity->name, guests_.size() + 1,
                          room_.options(), send);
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
    replicated_.begin_tick(room_.state());
    poses_.resize(room_.characters().size());
    for (auto& [connection, guest] : guests_) {
      serve(guest, now);
      gate_.flush({&connection, 1});
    }
    replicated_.end_tick();
    gate_.update(now, net::unix_now());
    room_.open_next_tick();
  }

 private:
  struct Guest {
    Guest(std::string viewer, std::size_t id, const RoomOptions& options,
          replication::SendPayload send)
        : name(std::move(viewer)),
          sender{Role::kViewer, name, {.viewer = static_cast<std::uint32_t>(id)}},
          interest(sender, options.tiers, outbox),
          flow(channel, log, std::move(send)) {
      interest.set_terms({{}, codec::built_in_codecs().front()});
    }

    std::string name;
    room::Sender sender;
    net::Channel channel;
    replication::Outbox outbox{channel};
    replication::InterestSet interest;
    replication::PacketLog log;
    replication::PacketFlow flow;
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

  const anim::Pose& pose_of(const replication::ReplicatedCharacter& character) {
    Evaluated& known = poses_[character.id() - 1];
    if (std::exchange(known.tick, room_.tick()) == room_.tick()) return known.pose;
    if (known.pose.joint_count() == 0) known.pose = character.info().rig().rest_pose();
    character.state().timeline->layers_at(room_.time(), layers_);
    anim::blend_reference(character.info().rig(), layers_, character.info().spawn.ties, known.pose);
    return known.pose;
  }

  // The fewest bits that keep the first characters, as they stand now, within the tolerance.
  const SmallestThree& coder_for(codec::Level level) {
    SmallestThree& coder = coders_.at(level);
    if (std::exchange(calibrated_.at(level), true)) return coder;
    const auto fits = [&](const std::unique_ptr<replication::ReplicatedCharacter>& character) {
      const anim::Pose& pose = pose_of(*character);
      Placement root;
      anim::Pose decoded = pose;
      coder.encode(character->info().rig(), {}, pose, bytes_);
      coder.decode(character->info().rig(), bytes_, root, decoded);
      return world_error(character->info().rig(), {}, pose, root, decoded) <=
             codec::tolerance_of(level);
    };
    const auto sample = replicated_.characters().first(std::min<std::size_t>(poses_.size(), 200));
    for (coder.bits = 4; coder.bits < 24 && !std::ranges::all_of(sample, fits);) ++coder.bits;
    return coder;
  }

  ByteView encode(const replication::ReplicatedCharacter& character, codec::Level level) {
    Bytes* out = &bytes_;
    if (encoding_ == Encoding::kOnce) {
      Coded& known = poses_[character.id() - 1].coded[level];
      if (std::exchange(known.tick, room_.tick()) == room_.tick()) return known.bytes;
      out = &known.bytes;
    }
    coder_for(level).encode(character.info().rig(),
                            room_.state().history.at(room_.tick())[character.index()].root,
                            pose_of(character), *out);
    return *out;
  }

  void serve(Guest& guest, Instant now) {
    constexpr std::size_t kNoBudget = 1 << 30;
    const Tick tick = room_.tick();
    guest.interest.update(replicated_, scratch_);
    guest.interest.subscribe(replicated_);
    guest.channel.update(now);
    guest.log.take_news([](wire::Slot, Tick, bool) {});
    replication::PacketFlow& flow = guest.flow;
    flow.begin(now, tick, kNoBudget);
    flow.add_stream(net::Stream::kRecords, kNoBudget);
    flow.add_stream(net::Stream::kAssets, kNoBudget);
    for (replication::Subscription& subscription : guest.interest.subscriptions().all()) {
      if (subscription.due > tick) continue;
      const ByteView bytes = encode(*subscription.character, subscription.sender.key().level);
      // With a baseline's age an entry has its shortest header.
      flow.add_entry({.slot = subscription.slot, .baseline_age = 1, .bytes = bytes});
      flow.note_frame(subscription.slot, tick);
      subscription.schedule_next(tick);
    }
    flow.finish(true);
  }

  Encoding encoding_;
  Sending sending_;
  room::Room room_;
  net::SecureServer gate_;
  replication::ReplicatedRoom replicated_;
  replication::InterestScratch scratch_;
  std::map<net::ConnectionId, Guest> guests_;
  std::vector<Evaluated> poses_;  // In spawn order.
  std::vector<anim::Layer> layers_;
  std::array<SmallestThree, codec::kLevelCount> coders_;
  std::array<bool, codec::kLevelCount> calibrated_{};
  Bytes bytes_;
};

}  // namespace

MakeServer plain_server(Encoding encoding, Sending sending) {
  return [encoding, sending](host::SecureHost::Setup setup, net::DatagramSink& sink) {
    return std::make_unique<PlainServer>(encoding, sending, std::move(setup), sink);
  };
}

}  // namespace posewire::test
