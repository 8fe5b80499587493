// Today's code reads what each release wrote. Never make a release's fixtures again: if one of
// these fails, a change has broken users' files or programs. See docs/compatibility.md.
#include <gtest/gtest.h>

#include <algorithm>

#include "common/assets/assets.h"
#include "tests/compat/bundle.h"
#include "tests/compat/capture.h"
#include "tests/compat/embedded.h"
#include "tests/compat/frames.h"
#include "tests/compat/transcript.h"
#include "tests/support/files.h"
#include "tests/support/require.h"

namespace posewire::compat {
namespace {

namespace fs = std::filesystem;

// Transcripts round to a millionth, and compilers and processors round floats differently.
constexpr double kDecodingTolerance = 3e-6;
// Blending adds more rounding. This is a twentieth of the tolerance that the captures ask for.
constexpr double kBlendingTolerance = 5e-5;

std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files{fs::directory_iterator(folder), {}};
  std::ranges::sort(files);
  return files;
}

class Release : public testing::TestWithParam<fs::path> {
 protected:
  static fs::path file(const std::string& name) { return GetParam() / name; }

  static anim::Bundle bundle(const std::string& name) {
    return test::require(wire::decode_bundle(read_bytes(file(name))));
  }

  static testing::AssertionResult matches(const std::string& name, const Lines& today,
                                          double tolerance) {
    const std::string difference = first_difference(read_lines(file(name)), today, tolerance);
    if (difference.empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << file(name).string() << ", " << difference;
  }

  template <typename End>
  static Lines replay(const std::string& capture, End& end) {
    for (const std::string& line : read_lines(file(capture))) end.run(Step::parse(line));
    return end.transcript();
  }

  static void discard(ByteView /*payload*/, Instant /*now*/) {}
};

INSTANTIATE_TEST_SUITE_P(Each, Release, testing::ValuesIn(files_in("tests/compat/releases")),
                         [](const auto& release) { return release.param.filename().string(); });

TEST_P(Release, FramesDecodeToTheSamePosesAndEncodeToTheSameBytes) {
  const Lines streams = read_lines(file("codec1.frames"));
  const DecodedStreams decoded = decode_streams(bundle("codec1.bundle"), streams);
  EXPECT_TRUE(matches("codec1.txt", decoded.poses, kDecodingTolerance));
  ASSERT_EQ(decoded.encoded_again.size(), streams.size());
  for (std::size_t line = 0; line < streams.size(); ++line) {
    ASSERT_EQ(decoded.encoded_again[line], streams[line]) << "line " << line + 1;
  }
}

TEST_P(Release, AClientMakesTheSameOfItsServer) {
  for (const std::string mode : {"joints", "hybrid"}) {
    ClientEnd client(discard, batch_of);
    EXPECT_TRUE(
        matches(mode + ".client.txt", replay(mode + ".capture", client), kBlendingTolerance));
  }
}

TEST_P(Release, AServerMakesTheSameOfItsClient) {
  for (const std::string mode : {"joints", "hybrid"}) {
    ServerEnd server(read_bytes(file("kit.bundle")), discard);
    EXPECT_TRUE(
        matches(mode + ".server.txt", replay(mode + ".capture", server), kBlendingTolerance));
  }
}

TEST_P(Release, ABundleHoldsTheSameRigsAndClips) {
  EXPECT_TRUE(matches("kit.txt", transcribe_bundle(bundle("kit.bundle")), 0));
}

TEST_P(Release, ASavedStateRestoresTheSameRoom) {
  EXPECT_TRUE(matches("state.txt", transcribe_restored(read_bytes(file("state.json"))),
                      kBlendingTolerance));
}

TEST_P(Release, AClipCacheSavesEveryDownload) {
  const test::ScratchFolder cache;
  fs::copy(file("cache"), cache.path());
  const std::vector<fs::path> cached = files_in(cache.path());
  ASSERT_EQ(cached.size(), bundle("kit.bundle").clips.size());
  // A client stores whatever it downloads, which would renew a file or add one.
  const fs::file_time_type long_ago = fs::file_time_type::clock::now() - std::chrono::days(2);
  for (const fs::path& clip : cached) fs::last_write_time(clip, long_ago);

  const Lines drawn = watch_every_clip(read_bytes(file("kit.bundle")), cache.path());
  EXPECT_TRUE(matches("cache.txt", drawn, kBlendingTolerance));
  EXPECT_EQ(files_in(cache.path()), cached);
  for (const fs::path& clip : cached) {
    EXPECT_TRUE(fs::last_write_time(clip) < long_ago + std::chrono::days(1)) << clip;
  }
}

TEST(Transcripts, DifferInAWordANumberOrALine) {
  const Lines released{"arm t 1 2 3 r 0 0 0 1", "end"};
  const auto differs = [&](const Lines& today) {
    return !first_difference(released, today, 0.01).empty();
  };
  EXPECT_FALSE(differs({"arm t 1 2.009 3 r 0 0 0 1 s 1 1 0.999", "end"}));
  EXPECT_TRUE(differs({"arm t 1 2.011 3 r 0 0 0 1", "end"}));
  EXPECT_TRUE(differs({"arm t 1 nan 3 r 0 0 0 1", "end"}));
  EXPECT_TRUE(differs({"arm t 1 2 3 r 0 0 0 1 s 1 1 2", "end"}));
  EXPECT_TRUE(differs({"leg t 1 2 3 r 0 0 0 1", "end"}));
  EXPECT_TRUE(differs({released[0]}));
  EXPECT_TRUE(differs({released[0], "end", "more"}));
}

}  // namespace
}  // namespace posewire::compat
