// What a connected client can say to a room: any records, uploads, inputs and live poses, in any
// role. A client that is not a controller must never move the character that it does not own.
#include "common/codec/v1/tables.h"
#include "server/host/room_host.h"
#include "tests/fuzz/script.h"
#include "tests/support/finished_tick.h"
#include "tests/support/stage.h"

namespace {

using namespace posewire;
using test::require;

class Peer final : public host::Connections {
 public:
  std::size_t send(net::ConnectionId /*connection*/, ByteView payload, Instant now) override {
    require(payload.size() <= net::kMaxPayloadBytes && channel.accept(payload, now).has_value());
    return payload.size();
  }
  void close(net::ConnectionId /*connection*/, const Error& /*reason*/) override {}

  net::Channel channel;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const auto role = static_cast<Role>(data[0] % 3);
  Peer peer;
  host::RoomHost host({}, peer);
  require(
      host.room().load(test::test_pack()) &&
      host.room().apply(Spawn{.character = "c", .rig = "t", .owner = "me", .owner_moves = true}) &&
      host.room().apply(Spawn{"other", "t"}));
  Instant now;
  host.connect(1, "me", role, now);
  require(static_cast<bool>(peer.channel.send(
      net::Stream::kRecords,
      wire::encode(wire::Hello{.codecs = {codec::kCodecId}, .capabilities = data[0] / 3U}))));

  test::for_each_step({data + 1, size - 1}, [&](std::uint8_t action, ByteView bytes) {
    if (action % 4 < 2)
      require(static_cast<bool>(peer.channel.send(static_cast<net::Stream>(action % 2), bytes)));
    peer.channel.update(now);
    peer.channel.begin_packet(now, std::nullopt);
    if (action % 4 == 2 && !bytes.empty()) peer.channel.add_poses(bytes);
    peer.channel.add_records();
    peer.channel.add_assets();
    host.receive(1, peer.channel.finish_packet().payload, now);
    for (int tick = 0; tick < action / 64; ++tick) host.tick(now += TickRate(30).interval());
  });
  host.tick(now);
  if (role != Role::kController) {
    const room::Character* other = host.room().find("other");
    require(other != nullptr &&
            test::final_pose(host.room(), "other") == other->rig().rest_pose() &&
            other->root() == Placement());
  }
  return 0;
}
