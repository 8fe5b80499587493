// Recording to real files, and to disks that fill up or stall.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "common/files/files.h"
#include "server/content/recording/file_recorder.h"
#include "tests/server/content/recording/show.h"
#include "tests/support/files.h"
#include "tests/support/stage.h"

namespace posewire::recording {
namespace {

class ToFile : public testing::Test {
 protected:
  void start(const std::filesystem::path& path, FileOptions options = {}) {
    recorder = *FileRecorder::create(path, std::move(options));
  }

  void run(int ticks) {
    show.run(ticks, [this](const room::Room& room) { recorder->capture(room.state()); });
  }

  // A pipe that nobody reads yet. Returns its reading end.
  int make_pipe() const {
    EXPECT_EQ(::mkfifo(file.c_str(), 0600), 0);
    const int end = ::open(file.c_str(), O_RDONLY | O_NONBLOCK);
    EXPECT_GT(::fcntl(end, F_SETPIPE_SZ, 4096), 0);
    return end;
  }

  test::ScratchFolder folder;
  std::filesystem::path file = folder.path() / "show.pwrec";
  Show show{7};
  std::unique_ptr<FileRecorder> recorder;
};

TEST_F(ToFile, PlaysWhileItIsBeingWrittenAndIsWholeOnceItsRecorderIsGone) {
  start(file);
  run(100);
  while (!Replay::open(file)) std::this_thread::yield();
  Replay unfinished = *Replay::open(file);
  EXPECT_TRUE(unfinished.cut_short());
  recorder.reset();
  EXPECT_TRUE(show.matches_throughout(unfinished));

  Replay replay = *Replay::open(file);
  EXPECT_TRUE(is_recording_file(file));
  EXPECT_FALSE(replay.cut_short());
  EXPECT_EQ(replay.last_tick(), 99);
  EXPECT_TRUE(show.matches_throughout(replay));

  std::filesystem::resize_file(file, 100);
  EXPECT_TRUE(test::fails_with(replay.seek({}), "cannot read it again"));
}

TEST_F(ToFile, NeverOverwritesAFile) {
  folder.write("show.pwrec", "precious");
  EXPECT_EQ(FileRecorder::create(file).error().code, ErrorCode::kConflict);
  EXPECT_EQ(text_of(*read_file(file)), "precious");
  EXPECT_THAT(FileRecorder::create(folder.path() / "absent/x").error().message,
              testing::EndsWith("absent/x: cannot write it: No such file or directory"));
}

TEST_F(ToFile, AFullDiskEndsTheRecordingWithOneError) {
  std::vector<std::string> told;
  start("/dev/full", {.on_end = [&](const Status& how) { told.push_back(how.error().message); }});
  while (recorder->progress().recording) run(1);
  run(40);
  EXPECT_FALSE(recorder->finish());
  EXPECT_THAT(told, testing::ElementsAre("/dev/full: cannot write it: No space left on device"));
}

TEST_F(ToFile, WhatFittedOnTheDiskStillPlays) {
  rlimit usual{};
  ASSERT_EQ(::getrlimit(RLIMIT_FSIZE, &usual), 0);
  const rlimit small{40'000, usual.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &small), 0);
  start(file);
  run(600);
  const Status finished = recorder->finish();
  ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &usual), 0);

  EXPECT_TRUE(test::fails_with(finished, "File too large"));
  Replay replay = *Replay::open(file);
  EXPECT_THAT(replay.cut_short().value(), testing::HasSubstr("cut off"));
  EXPECT_TRUE(show.matches_throughout(replay));
}

TEST_F(ToFile, AStalledDiskEndsTheRecordingAndHoldsUpNoTick) {
  const int pipe = make_pipe();
  int failures = 0;
  start(file, {.most_waiting_bytes = 20'000,
               .on_end = [&](const Status& outcome) { failures += outcome ? 0 : 1; }});
  run(600);
  EXPECT_EQ(failures, 1) << "while the disk is still stalled";
  EXPECT_FALSE(recorder->progress().recording);
  EXPECT_FALSE(recorder->finish_within({}));
  ::close(pipe);  // Which must not raise SIGPIPE either.
  EXPECT_TRUE(test::fails_with(recorder->finish(), "the disk is over 20000 bytes behind"));
  EXPECT_EQ(failures, 1);
}

TEST_F(ToFile, OneThatIsStoppedBeforeItsFirstTickIsNotCalledComplete) {
  start(file);
  EXPECT_TRUE(test::fails_with(recorder->finish(), "before its first tick"));
}

TEST_F(ToFile, InVirtualTimeTicksWaitForASlowDisk) {
  const int pipe = make_pipe();
  start(file, {.most_waiting_bytes = 1, .wait_for_disk = true});
  Bytes received;
  std::thread reader([&] { received = *read_file(file); });
  run(300);
  EXPECT_TRUE(test::succeeds(recorder->finish()));
  reader.join();
  ::close(pipe);
  EXPECT_EQ(Replay::from_bytes(received)->last_tick(), 299);
}

}  // namespace
}  // namespace posewire::recording
