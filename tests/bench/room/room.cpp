// A whole room's CPU time, bytes and memory beside a plain server's, and at ten times the size.
// An argument picks the rows whose names match it, as a regular expression.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <exception>
#include <filesystem>
#include <regex>

#include "tests/bench/room/floor.h"
#include "tests/bench/room/plain_server.h"
#include "tests/support/capture_payload.h"
#include "tests/support/corpus_crowds.h"
#include "tests/support/files.h"
#include "tests/support/require.h"
#include "tests/support/walkers.h"
#include "tools/bots/open_files.h"

namespace posewire::test {
namespace {

constexpr std::size_t kCharacters = 1000;
constexpr std::size_t kViewers = 200;
constexpr double kSide = 515;  // Metres, at which a viewer sees about 100.
constexpr int kWarmUpTicks = 75;
constexpr int kTicksPerRound = 30;
constexpr int kRounds = 5;

struct Interest {
  std::string_view name;
  std::vector<InterestTier> tiers;
};

struct Contender {
  std::string_view name;
  MakeServer server;
  Mode mode = Mode::kJoints;
  std::size_t copies = 1;  // Of the crowd, side by side in one room and out of each other's sight.
  double motion_tolerance = wire::Preferences().motion_tolerance;
  std::uint32_t threads = 1;
  Floor* floor = nullptr;  // If it is that one's server.
};

double heap_in_use() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

void print_room(const std::string& name, const Interest& interest, const Contender& contender) {
  LoopbackRoom loaded({.tiers = interest.tiers, .threads = contender.threads}, contender.server);
  Walkers walkers(loaded.room(), Walkers::usual_pack());
  loaded.commands = [&](RoomTime time) { return walkers.moves_at(time); };
  for (std::size_t copy = 0; copy < contender.copies; ++copy)
    walkers.add(kCharacters, {static_cast<double>(copy) * 2 * kSide, 0, 0}, kSide);
  const std::size_t viewers = kViewers * contender.copies;
  for (std::size_t index = 0; index < viewers; ++index) {
    const std::string followed =
        std::to_string(index % contender.copies * kCharacters + index / contender.copies);
    require(loaded.room().apply(Focus{.viewer = followed, .character = followed}));
    // Viewers share coded poses only if they share a baseline, so round trips differ as real ones
    // do.
    const std::chrono::milliseconds round_trip(30 + index / contender.copies * 37 % 171);
    loaded.join(followed, contender.mode, 0.001, round_trip, contender.motion_tolerance);
  }
  loaded.run(kWarmUpTicks);

  std::vector<double> seconds;
  std::vector<double> by_the_clock;
  double bytes = 0;
  double frames = 0;
  for (int round = 0; round < kRounds; ++round) {
    const LoopbackRoom::Costs costs = loaded.run(kTicksPerRound);
    seconds.push_back(costs.cpu_seconds / kTicksPerRound);
    by_the_clock.push_back(costs.wall_seconds / kTicksPerRound);
    bytes += static_cast<double>(costs.received.bytes);
    frames += static_cast<double>(costs.received.frames);
  }
  std::ranges::sort(seconds);
  std::ranges::sort(by_the_clock);
  const double floor =
      contender.floor != nullptr ? contender.floor->measure(loaded, kTicksPerRound) : 0;
  const auto each = [&](double sum) { return sum / static_cast<double>(viewers); };
  const double seen = each(static_cast<double>(loaded.server().relevant_characters()));

  // A viewer's memory is what its leaving frees, and all the rest counts as the characters'.
  const double with_all = heap_in_use();
  loaded.dismiss(viewers / 10);
  loaded.run(
      static_cast<int>(viewers / 200));  // A room frees those that have left over some ticks.
  const double per_viewer = 10 * each(with_all - heap_in_use());
  loaded.destroy_server();
  const double total = with_all - heap_in_use();
  const double per_character = (total - per_viewer * static_cast<double>(viewers)) /
                               static_cast<double>(kCharacters * contender.copies);
  fmt::print("{:<32}{:>7.1f}{:>9.2f}{:>8.2f}{:>8.2f}{:>8.1f}{:>9.0f}{:>8.1f}{:>12.1f}{:>9.1f}\n",
             name, seen, seconds[kRounds / 2] * 1e3, seconds[0] * 1e3,
             by_the_clock[kRounds / 2] * 1e3, each(frames) / (kRounds * kTicksPerRound),
             each(bytes) / (kRounds * kTicksPerRound), total / 1e6, per_character / 1e3,
             per_viewer / 1e3);
  if (floor > 0) fmt::print("{:<39}{:>9.2f}\n", "  sealing and sending alone", floor * 1e3);
  std::fflush(stdout);
}

void print_rooms(const std::regex& filter) {
  const std::vector<Interest> interests{{"full", {{100, 240, 1}}}, {"tiers", RoomOptions().tiers}};
  Floor floor;
  const std::vector<Contender> contenders{
      {"plain", plain_server(Encoding::kForEachViewer)},
      {"plain, shared", plain_server(Encoding::kOnce)},
      {"plain, shared, batched", plain_server(Encoding::kOnce, Sending::kBatches)},
      {.name = "joints", .server = floor.tapped_server(), .floor = &floor},
      {.name = "joints, no in-betweens", .server = posewire_server, .motion_tolerance = 0},
      {.name = "joints, 2 threads", .server = posewire_server, .threads = 2},
      {"hybrid", posewire_server, Mode::kHybrid},
      {"10x joints", posewire_server, Mode::kJoints, 10},
      {"10x hybrid", posewire_server, Mode::kHybrid, 10}};
  fmt::print("{} characters of {} joints and {} viewers. Poses and bytes are a viewer's a tick.\n",
             kCharacters, Walkers::usual_pack()->bundle.rigs.at(0).rig->joints().size(), kViewers);
  fmt::print("{:<32}{:>7}{:>9}{:>8}{:>8}{:>8}{:>9}{:>8}{:>12}{:>9}\n", "", "seen", "ms/tick",
             "least", "clock", "poses", "bytes", "MB", "kB/char.", "kB/view.");
  for (const Interest& interest : interests) {
    for (const Contender& contender : contenders) {
      const std::string name = fmt::format("{}/{}", interest.name, contender.name);
      if (std::regex_search(name, filter)) print_room(name, interest, contender);
    }
  }
}

void print_payloads() {
  fmt::print("\nBytes a character a tick, with 32 motion-capture characters in view\n");
  for (const double tolerance : {0.001, 0.01}) {
    const PayloadPerFrame payload = capture_payload(tolerance);
    fmt::print("{:>3g} mm: {:.1f} of all UDP payload, {:.1f} of it from the codec\n",
               tolerance * 1000, payload.all, payload.coded);
  }
}

}  // namespace
}  // namespace posewire::test

int main(int argc, char** argv) try {
  using namespace posewire::test;
  const std::string filter = argc > 1 ? argv[1] : "";
  posewire::bots::allow_many_open_files();
  print_rooms(std::regex(filter));
  if (filter.empty() && has_corpus()) print_payloads();
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
