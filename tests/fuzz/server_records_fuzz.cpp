// What a server can say to a connected SDK: any records, asset pieces, poses, parity and ticks.
// Whatever it says, the game can go on reading and commanding characters, and their joints stay
// finite.
#include <cmath>

#include "client_sdk/core/link/connection.h"
#include "common/codec/v1/tables.h"
#include "tests/fuzz/script.h"
#include "tests/support/stage.h"

namespace {

using namespace posewire;
using test::require;

class Server {
 public:
  // Asset 1 is a rig and 2 a clip, and slot 0 holds a character that the client owns.
  explicit Server(const wire::Agreement& agreed) {
    const room::RigAsset& rig = *test::test_pack()->rigs[0];
    const room::ClipAsset& clip = *test::test_pack()->clips[6];
    tell(wire::Welcome{.codec = agreed.codec->id(),
                       .tick_rate = 30,
                       .tables = {wire::content_hash(agreed.codec->tables())},
                       .role = Role::kOwner,
                       .capabilities = agreed.capabilities});
    tell(wire::RigOffer{1, "t", rig.blob()});
    tell(wire::ClipOffer{{.id = 2, .name = "clip", .duration = 1, .markers = clip.clip()->markers},
                         clip.blob(),
                         true});
    tell(wire::Enter{0, 0, "c", 1, Ties::kLatest, true});
    transmit({});
    queue(net::Stream::kAssets,
          wire::encode(wire::AssetPiece{1, {rig.bytes().begin(), rig.bytes().end()}}));
    queue(net::Stream::kAssets,
          wire::encode(wire::AssetPiece{2, {clip.bytes().begin(), clip.bytes().end()}}));
    transmit({});
  }

  void step(std::uint8_t action, ByteView bytes) {
    tick_ += action / 64;
    now_ += TickRate(30).interval() * (action / 64);
    if (action % 8 < 2) queue(static_cast<net::Stream>(action % 2), bytes);
    if (action % 8 == 3) tick_ += Tick{1} << bytes.size() % 36;
    if (action % 8 == 4)
      command(Play{.character = "c", .clip = "clip", .group = "g", .restart = true});
    if (action % 8 == 5) command(StopAll{"c"});
    transmit(action % 8 == 2 ? bytes : ByteView(), action % 8 == 6 ? bytes : ByteView());
    if (client_.replica() == nullptr) return;
    for (const Character& character : client_.replica()->shown()) {
      for (const Transform& joint : character.local_pose())
        require(std::isfinite(joint.translation.x + joint.rotation.w));
      require(std::isfinite(character.root().position.x + character.root_motion().x));
      for (const TrackState& track : character.tracks())
        require(track.time >= 0 && track.time <= track.duration);
    }
  }

 private:
  void queue(net::Stream stream, ByteView message) {
    require(static_cast<bool>(channel_.send(stream, message)));
  }
  void tell(const wire::ServerRecord& record) {
    queue(net::Stream::kRecords, wire::encode(record));
  }
  void command(Command command) {
    require(static_cast<bool>(client_.commander().send(std::move(command))));
  }

  void transmit(ByteView poses, ByteView parity = {}) {
    inbox_.clear();
    channel_.update(now_);
    channel_.begin_packet(now_, tick_);
    if (!poses.empty()) channel_.add_poses(poses);
    channel_.add_parity(parity);
    channel_.add_records();
    channel_.add_assets();
    client_.receive(channel_.finish_packet().payload, now_);
    client_.advance(now_);
    client_.transmit(now_, [this](ByteView payload) {
      require(channel_.accept(payload, now_).has_value());
      return payload.size();
    });
  }

  net::Channel channel_;
  sdk::Inbox inbox_;
  sdk::Connection client_{{}, inbox_};
  Instant now_;
  Tick tick_ = 0;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto codecs = codec::built_in_codecs();
  for (const wire::Agreement& agreed :
       {wire::Agreement{codecs.back()}, wire::Agreement{codecs.front(), wire::kControls}}) {
    Server server(agreed);
    test::for_each_step({data, size},
                        [&](std::uint8_t action, ByteView bytes) { server.step(action, bytes); });
  }
  return 0;
}
