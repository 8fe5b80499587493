#include "common/files/files.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <iterator>
#include <string>

#include "tests/support/files.h"

namespace posewire::test {
namespace {

namespace fs = std::filesystem;

std::string content_of(const fs::path& file) {
  return std::string(text_of(*read_file(file)));
}

TEST(Files, ReadingStopsAtTheLimit) {
  const ScratchFolder folder;
  const fs::path file = folder.write("four", "1234");
  EXPECT_EQ(text_of(*read_ordinary_file(file, 4)), "1234");
  EXPECT_EQ(read_ordinary_file(file, 3).error().code, ErrorCode::kLimit);
  EXPECT_EQ(text_of(read_start(file, 3)), "123");
}

TEST(Files, AnOrdinaryReadDoesNotWaitOnAPipe) {
  const ScratchFolder folder;
  const fs::path pipe = folder.path() / "pipe";
  EXPECT_EQ(read_file(pipe).error().code, ErrorCode::kNotFound);
  EXPECT_EQ(read_ordinary_file(pipe, 1).error().code, ErrorCode::kUnavailable);
  ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_EQ(read_ordinary_file(pipe, 1).error().code, ErrorCode::kUnavailable);
}

TEST(Files, ReplacingFollowsALinkAndKeepsPermissionsButACacheFileTakesTheLinksPlace) {
  const ScratchFolder folder;
  const fs::path target = folder.write("target", "old");
  const fs::path link = folder.path() / "link";
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, kPrivate);
  fs::create_symlink(target, link);

  ASSERT_TRUE(replace_file(link, bytes_of("new")));
  EXPECT_EQ(content_of(target), "new");
  EXPECT_EQ(fs::status(target).permissions(), kPrivate);

  ASSERT_TRUE(replace_cache_file(link, bytes_of("cached")));
  EXPECT_EQ(content_of(link), "cached");
  EXPECT_EQ(content_of(target), "new");
}

TEST(Files, AFailedReplacementLeavesNothingBehind) {
  const ScratchFolder folder;
  const fs::path inside = folder.write("taken/inside", "kept");
  EXPECT_EQ(replace_cache_file(inside.parent_path(), bytes_of("x")).error().message,
            "cannot write it: Is a directory");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

}  // namespace
}  // namespace posewire::test
