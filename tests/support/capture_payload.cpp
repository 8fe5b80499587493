#include "tests/support/capture_payload.h"

#include "tests/support/corpus_crowds.h"
#include "tests/support/loopback_room.h"
#include "tests/support/require.h"

namespace posewire::test {

PayloadPerFrame capture_payload(double tolerance) {
  constexpr std::size_t kInView = 32;
  constexpr int kTicks = 600;
  LoopbackRoom loaded({});
  const auto takes = capture_takes();
  for (const auto& take : takes) require(loaded.room().load(take));
  for (std::size_t index = 0; index < kInView; ++index) {
    const std::string& take = takes[index % takes.size()]->bundle.name;
    require(loaded.room().apply(Spawn{std::to_string(index), take}));
    require(loaded.room().apply(
        Play{.character = std::to_string(index), .clip = take, .looped = true}));
  }
  loaded.join("viewer", Mode::kJoints, tolerance, std::chrono::milliseconds(100), 0);
  loaded.run(60);
  const bots::Listener::Traffic received = loaded.run(kTicks).received;
  return {static_cast<double>(received.bytes) / (kInView * kTicks),
          static_cast<double>(received.frame_bytes) / (kInView * kTicks)};
}

}  // namespace posewire::test
