// A tick's phases may be shared among threads without changing a byte.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "tests/support/bare_room.h"
#include "tests/support/random_commands.h"
#include "tests/support/stage.h"

namespace posewire::test {
namespace {

// As unlike the serial order as can be: one item at a time, from the last, to whoever is free.
room::ParallelFor scattered_over(std::size_t workers) {
  const auto run = [workers](std::size_t count, const room::ParallelFor::Job& job) {
    std::atomic<std::size_t> taken = 0;
    std::vector<std::jthread> threads;
    threads.reserve(workers);
    for (std::size_t worker = 0; worker < workers; ++worker) {
      threads.emplace_back([&, worker] {
        // Relaxed, or it would order the jobs and hide their races from ThreadSanitizer.
        for (std::size_t turn = 0;
             (turn = taken.fetch_add(1, std::memory_order_relaxed)) < count;) {
          job(count - 1 - turn, count - turn, worker);
          std::this_thread::yield();
        }
      });
    }
  };
  return {run, workers};
}

constexpr int kCharacters = 24;
constexpr int kViewers = 8;

std::string viewer_name(std::size_t index) {
  return "v" + std::to_string(index);
}

// Characters walk through every tier, play, fall, hide, despawn and return.
void direct(room::Room& room, std::mt19937& random) {
  const auto attempt = [&](const Command& command) { static_cast<void>(room.apply(command)); };
  const double time = to_seconds(room.time());
  for (int index = 0; index < kCharacters; ++index) {
    const std::string name = std::to_string(index);
    if (room.find(name) == nullptr) attempt(Spawn{.character = name, .rig = "r"});
    if (index % 4 != 0) attempt(Move{name, Position{8.0 * index * std::sin(time + index), 0, 1}});
    if (random() % 8 == 0) attempt(random_command(random, name, true));
    if (random() % 100 == 0) attempt(Drive{.character = name, .kinematic = random() % 2 == 0});
    if (random() % 100 == 0) attempt(Hide{viewer_name(random() % kViewers), name});
    if (random() % 150 == 0) attempt(Despawn{name});
  }
}

std::vector<std::vector<Bytes>> payloads_of_a_match(const room::ParallelFor& parallel_for,
                                                    std::uint32_t threads = 1) {
  std::mt19937 random(7);
  BareRoom match({.options = {.ground = -1, .threads = threads}, .parallel_for = parallel_for},
                 0.1);
  EXPECT_TRUE(succeeds(match.room().load(*room::prepare(random_bundle(random, true)))));
  for (std::size_t index = 0; index < kViewers; ++index) {
    match.join(viewer_name(index),
               {.preferences = {.mode = index % 2 == 0 ? Mode::kJoints : Mode::kHybrid,
                                .tolerance = index % 3 == 0 ? 0.01 : 0.001,
                                .budget = index < 6 ? 262144U : 8000U}});
    if (index == 0) continue;
    EXPECT_TRUE(succeeds(match.room().apply(
        Focus{viewer_name(index), Position{10.0 * static_cast<double>(index), 0, 0}})));
  }
  for (int tick = 0; tick < 120; ++tick) {
    direct(match.room(), random);
    match.run(1);
  }
  std::vector<std::vector<Bytes>> payloads;
  for (const BareRoom::Peer& peer : match.peers()) {
    EXPECT_FALSE(peer.connection.ended());
    EXPECT_GT(peer.connection.stats().poses_received, 100);
    payloads.push_back(peer.payloads);
  }
  return payloads;
}

TEST(Threads, AnyNumberSendTheSameBytes) {
  const std::vector<std::vector<Bytes>> serial = payloads_of_a_match({});
  for (const std::size_t workers : {1U, 4U})
    EXPECT_TRUE(payloads_of_a_match(scattered_over(workers)) == serial) << workers << " workers";
  for (const std::uint32_t threads : {2U, 8U})
    EXPECT_TRUE(payloads_of_a_match({}, threads) == serial) << threads << " of its own";
}

TEST(Threads, WhatAJobThrowsReachesTheCallerAndThePoolGoesOn) {
  host::WorkerPool pool(4);
  const room::ParallelFor parallel_for = pool.parallel_for();
  const auto fail_once = [](std::size_t index, std::size_t /*worker*/) {
    if (index == 777) throw std::length_error("too long");
  };
  EXPECT_THROW(parallel_for(1000, fail_once), std::length_error);
  for (std::size_t count = 0; count < 300; ++count) {
    std::vector<int> visits(count);
    parallel_for(count, [&](std::size_t index, std::size_t /*worker*/) { ++visits[index]; });
    ASSERT_EQ(visits, std::vector(count, 1));
  }
}

TEST(Threads, ALenderThatBreaksItsTermsIsToldSo) {
  using Job = room::ParallelFor::Job;
  const auto loop_on = [](const auto& run) {
    room::ParallelFor{run, 2}(10, [](std::size_t, std::size_t) {});
  };
  EXPECT_THROW(loop_on([](std::size_t count, const Job& job) { job(0, count, 2); }),
               std::out_of_range);
  EXPECT_THROW(loop_on([](std::size_t count, const Job& job) { job(0, count + 1, 0); }),
               std::out_of_range);
  EXPECT_THROW(loop_on([](std::size_t count, const Job& job) { job(1, count, 0); }),
               std::logic_error);
}

}  // namespace
}  // namespace posewire::test
