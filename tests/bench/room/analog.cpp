// The analog crowd: what one viewer is sent and how well it sees, and a server's time with 64.
// An argument is how many virtual seconds each viewer is measured for.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "tests/support/analog_crowd.h"
#include "tests/support/files.h"
#include "tests/support/loopback_room.h"
#include "tests/support/require.h"
#include "tests/support/session.h"
#include "tools/bots/open_files.h"

namespace posewire::test {
namespace {

using Style = AnalogCrowd::Style;
constexpr int kPlayers = 64;
constexpr std::array kStyleNames{"graph", "still", "adjust"};

void print_viewer(Style style, Mode mode, double loss, double seconds) {
  constexpr double kJoining = 10;  // By then it has every clip.
  Session session;
  AnalogCrowd crowd(session.room(), style, kPlayers, has_corpus());
  session.world().before_tick = [&](room::Room& room) { crowd.drive(room); };
  Session::Viewer& viewer = session.join({.name = "v",
                                          .client = {.mode = mode},
                                          .link = {.delay = from_seconds(0.075),
                                                   .jitter = from_seconds(loss > 0 ? 0.02 : 0),
                                                   .loss = loss},
                                          .frame_jitter = std::chrono::milliseconds(2)});
  session.run_to(kJoining);
  viewer.display = {};
  const std::uint64_t before = viewer.bytes();
  session.run_to(kJoining + seconds);
  const sim::Histogram& error = viewer.display.error();
  fmt::print("{:<8}{:<8}{:>5.0f}%{:>8.1f}{:>9.2f}{:>9.2f}{:>9.2f}%{}\n",
             kStyleNames.at(static_cast<std::size_t>(style)),
             mode == Mode::kHybrid ? "hybrid" : "joints", 100 * loss,
             static_cast<double>(viewer.bytes() - before) / seconds / 1e3,
             1e3 * error.quantile(0.5), 1e3 * error.quantile(0.99), 100 * viewer.display.starved(),
             viewer.client().state() == ConnectionState::kConnected ? "" : "  closed");
  std::fflush(stdout);
}

double milliseconds_per_tick(Style style) {
  LoopbackRoom loaded({});
  AnalogCrowd crowd(loaded.room(), style, kPlayers, has_corpus());
  loaded.commands = [&](RoomTime time) { return crowd.commands_at(time); };
  for (int index = 0; index < kPlayers; ++index)
    loaded.join(std::to_string(index), Mode::kHybrid, 0.001,
                std::chrono::milliseconds(30 + index * 37 % 171));
  loaded.run(300);
  constexpr int kTicks = 150;
  std::array<double, 5> rounds{};
  for (double& round : rounds) round = 1e3 * loaded.run(kTicks).cpu_seconds / kTicks;
  std::ranges::sort(rounds);
  return rounds[rounds.size() / 2];
}

}  // namespace
}  // namespace posewire::test

int main(int argc, char** argv) try {
  using namespace posewire;
  using namespace posewire::test;
  const double seconds = argc > 1 ? std::stod(argv[1]) : 20;
  fmt::print("{} players, {}, at a 150 ms round trip. Loss comes with 20 ms of jitter.\n", kPlayers,
             has_corpus() ? "the corpus's rogue" : "a generated stand-in");
  fmt::print("{:<16}{:>6}{:>8}{:>9}{:>9}{:>10}\n", "", "loss", "kB/s", "p50 mm", "p99 mm",
             "starved");
  for (const Style style : {Style::kGraph, Style::kAdjust}) {
    for (const Mode mode : {Mode::kHybrid, Mode::kJoints}) {
      for (const double loss : {0.0, 0.05}) print_viewer(style, mode, loss, seconds);
    }
  }
  bots::allow_many_open_files();
  fmt::print("\nThe server's ms a tick with {} hybrid viewers\n", kPlayers);
  for (const Style style : {Style::kStill, Style::kGraph, Style::kAdjust})
    fmt::print("{:<8}{:>6.2f}\n", kStyleNames.at(static_cast<std::size_t>(style)),
               milliseconds_per_tick(style));
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
