// An input is a recording, or else the blocks of one before they are sealed: each a byte of kind, a
// byte for each of its two numbers, a length of two bytes and its content.
#include "common/net/byte_io.h"
#include "server/content/recording/scene.h"
#include "tests/fuzz/script.h"
#include "tests/server/content/recording/play_through.h"

namespace posewire::recording {
namespace {

Bytes sealed_from(ByteView input) {
  constexpr std::size_t kMostBlocks = 32;
  std::vector<Block> blocks;
  net::ByteReader in(input);
  while (!in.rest().empty() && in.ok() && blocks.size() < kMostBlocks) {
    Block block{BlockKind{in.integer<std::uint8_t>()}, in.integer<std::uint8_t>(),
                in.integer<std::uint8_t>()};
    const std::size_t length = in.integer<std::uint16_t>();
    block.borrowed = in.bytes(std::min(length, in.rest().size()));
    blocks.push_back(block);
  }
  return file_of(blocks);
}

Status play(Bytes file) {
  Result<Replay> replay = Replay::from_bytes(std::move(file));
  if (!replay) return replay.error();
  if (Status played = play_through(*replay); !played) return played;
  const Result<Scene> scene = scene_of(*replay, {replay->first_tick(), replay->last_tick()});
  return scene ? Status() : scene.error();
}

}  // namespace
}  // namespace posewire::recording

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace posewire;
  const ByteView input(data, size);
  const Status played = recording::play(
      recording::is_recording(input) ? Bytes(data, data + size) : recording::sealed_from(input));
  test::require(played || played.error().message.find('\n') == std::string::npos);
  return 0;
}
