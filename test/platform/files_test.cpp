#include "library/platform/files.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <system_error>
#include <thread>

#include "test/child/children.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::platform {
namespace {

using std::chrono::milliseconds;
using test::Mentions;
using test::MessageOf;

class Files : public testing::Test {
 protected:
  std::optional<std::string> Read() const { return ReadFile(path_, 1 << 20); }

  const test::ScopedFolder folder_;
  const std::string path_ = folder_.Path("größe 行列.txt");
};

TEST_F(Files, KeepEveryByte) {
  const std::string bytes("line\r\nline\n\x1a\0\xff", 14);
  WriteFileAtomically(path_, "to be replaced by something shorter");
  WriteFileAtomically(path_, bytes);
  AppendToFile(path_, "\nmore");
  EXPECT_EQ(Read(), bytes + "\nmore");

  const std::vector<FileInfo> files = ListFiles(folder_.Path());
  ASSERT_EQ(files.size(), 1U);
  EXPECT_EQ(files[0].name, "größe 行列.txt");
  EXPECT_EQ(files[0].bytes, 19);
}

TEST_F(Files, AreTheSameUnderAnySpelling) {
  const std::string respelt = folder_.Path("./größe 行列.txt");
  EXPECT_TRUE(IsSameFile(path_, respelt));
  EXPECT_TRUE(IsSameFile("absent.txt", "./absent.txt"));
  EXPECT_FALSE(IsSameFile(path_, folder_.Path("other.txt")));
  WriteFileAtomically(path_, "text");
  WriteFileAtomically(folder_.Path("other.txt"), "text");
  EXPECT_TRUE(IsSameFile(path_, respelt));
  EXPECT_FALSE(IsSameFile(path_, folder_.Path("other.txt")));
}

TEST_F(Files, MissingOnesReadAsNothing) {
  EXPECT_EQ(Read(), std::nullopt);
  EXPECT_EQ(ReadFile(JoinPath(path_, "below"), 10), std::nullopt);
  EXPECT_TRUE(ListFiles(path_).empty());
}

TEST_F(Files, FailuresNameThePath) {
  const std::string below = JoinPath(path_, "below");
  EXPECT_TRUE(Mentions(MessageOf([&] { WriteFileAtomically(below, "text"); }), below));
  EXPECT_TRUE(Mentions(MessageOf([&] { ReadFile(folder_.Path(), 1 << 20); }), folder_.Path()));
  WriteFileAtomically(path_, "12345");
  EXPECT_EQ(ReadFile(path_, 5), "12345");
  EXPECT_TRUE(Mentions(MessageOf([&] { ReadFile(path_, 4); }), "more than 4 bytes of " + path_));
  EXPECT_TRUE(Mentions(MessageOf([&] { CreateFolders(below); }), path_));
}

TEST_F(Files, FoldersAreCreatedAndRemovedWhole) {
  const std::string deep = JoinPath(JoinPath(path_, "a"), "b");
  CreateFolders(deep, Access::kOwnerOnly);
  EXPECT_EQ(WhyNotPrivate(deep), std::nullopt);
  WriteFileAtomically(JoinPath(deep, "file"), "text", Access::kOwnerOnly);
  EXPECT_TRUE(Remove(path_));
  EXPECT_FALSE(Exists(path_));
}

TEST_F(Files, TouchSetsTheAge) {
  WriteFileAtomically(path_, "text");
  Touch(path_, std::chrono::hours(5));
  EXPECT_EQ(std::chrono::round<std::chrono::hours>(ListFiles(folder_.Path()).at(0).age).count(), 5);
}

TEST_F(Files, AReaderSeesOneWriteOrAnother) {
  const std::string first(100000, 'a');
  const std::string second(50000, 'b');
  WriteFileAtomically(path_, first);
  std::thread writer([&] {
    for (int round = 0; round < 30; ++round) WriteFileAtomically(path_, round % 2 ? first : second);
  });
  for (int round = 0; round < 100; ++round) {
    const std::optional<std::string> seen = Read();
    EXPECT_TRUE(seen == first || seen == second);
  }
  writer.join();
}

TEST_F(Files, ALockExcludesOtherHoldersUntilItsProcessDies) {
  {
    const FileLock held(path_);
    EXPECT_TRUE(Mentions(MessageOf([&] { return FileLock(path_, milliseconds(5)); }), path_));
  }
  const test::Child holder = test::StartChild({"hold-lock", path_});
  ASSERT_EQ(test::NextLine(*holder), "locked");
  EXPECT_THROW(FileLock(path_, milliseconds(5)), std::system_error);
  holder->Kill();
  EXPECT_NO_THROW(FileLock(path_, test::kPatience));
}

#ifndef _WIN32
namespace fs = std::filesystem;

TEST_F(Files, ReplacingKeepsLinksAndPermissions) {
  const std::string link = folder_.Path("link");
  const fs::perms permissions =
      fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  WriteFileAtomically(path_, "old");
  fs::permissions(path_, permissions);
  fs::create_symlink("größe 行列.txt", link);
  WriteFileAtomically(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(Read(), "new");
  EXPECT_EQ(fs::status(path_).permissions(), permissions);
}

TEST_F(Files, AReadOnlyFileIsNotReplaceable) {
  WriteFileAtomically(path_, "text");
  EXPECT_NO_THROW(RequireReplaceable(path_));
  fs::permissions(path_, fs::perms::owner_read);
  EXPECT_TRUE(Mentions(MessageOf([&] { RequireReplaceable(path_); }), "read-only"));
}
#endif

}  // namespace
}  // namespace clgemm::platform
