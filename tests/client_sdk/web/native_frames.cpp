// The native half of frame_bench.ts, which gives it a recording on standard input:
//
//   TOKEN MODE BUDGET TIMED_FRAMES
//   MILLISECONDS DATAGRAM...         one line for each frame, with its datagrams in base64
//
// It prints the microseconds of processor time that a timed frame took, and a sum of what it read.
#include <fmt/core.h>
#include <posewire.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "common/base/base64.h"

namespace {

struct Frame {
  std::int64_t milliseconds = 0;
  std::vector<posewire::Bytes> arrived;
};

void check(pw_status status) {
  if (status == PW_OK) return;
  std::cerr << pw_last_error() << '\n';
  std::exit(EXIT_FAILURE);
}

std::vector<Frame> read_frames() {
  std::vector<Frame> frames;
  for (std::string line; std::getline(std::cin >> std::ws, line);) {
    std::istringstream words(line);
    Frame& frame = frames.emplace_back();
    words >> frame.milliseconds;
    for (std::string word; words >> word;) frame.arrived.push_back(*posewire::decode_base64(word));
  }
  return frames;
}

double draw(pw_client* client, const Frame& frame, std::size_t index) {
  static std::array<pw_character, 1024> characters;
  static std::array<pw_transform, 1024> pose;
  for (const posewire::Bytes& datagram : frame.arrived)
    check(pw_client_receive(client, datagram.data(), datagram.size()));
  check(pw_client_update_at(client, frame.milliseconds * 1'000'000));
  std::uint32_t count = 0;
  check(pw_client_get_characters(client, characters.data(), characters.size(), &count));
  double sum = 0;
  for (const pw_character character : std::span(characters).first(count)) {
    pw_character_info info;
    std::uint32_t joints = 0;
    check(pw_character_get_local_pose(client, character, pose.data(), pose.size(), &joints));
    check(pw_character_get_info(client, character, &info, sizeof info));
    sum += info.root.position.x + std::abs(pose[index % joints].rotation.x);
  }
  return sum;
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape): that fails the benchmark.
  pw_client_options options;
  check(pw_client_options_init(&options, sizeof options));
  std::string token_text;
  std::string mode;
  std::size_t timed = 0;
  std::cin >> token_text >> mode >> options.budget >> timed;
  options.mode = mode == "hybrid" ? PW_MODE_HYBRID : PW_MODE_JOINTS;
  options.send = [](void*, const std::uint8_t*, std::uint32_t) {};
  const posewire::Bytes token = *posewire::decode_base64(token_text);
  const std::vector<Frame> frames = read_frames();

  pw_client* client = nullptr;
  check(pw_client_create(token.data(), token.size(), &options, &client));
  std::clock_t start = 0;
  double sum = 0;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (index + timed == frames.size()) start = std::clock();
    sum += draw(client, frames[index], index);
  }
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  fmt::print("{} {}\n", 1e6 * seconds / static_cast<double>(timed), sum);
  check(pw_client_destroy(client));
}
