// The cache when disks, folders and other processes do not cooperate.
#include <filesystem>

#include "test/cache/fixture.hpp"
#include "test/child/children.hpp"

#ifdef _WIN32
#include <aclapi.h>
#endif

namespace clgemm::cache {
namespace {

namespace fs = std::filesystem;
using test::Mentions;
using test::NextLine;

void LetEverybodyWrite(const std::string& folder) {
  const fs::path path(std::u8string(folder.begin(), folder.end()));
#ifdef _WIN32
  SetNamedSecurityInfoW(path.wstring().data(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr,
                        nullptr, nullptr, nullptr);
#else
  fs::permissions(path, fs::perms::all);
#endif
}

// What the role fill-cache stores.
bool IsWhole(const std::optional<Program>& program) {
  return program && program->binary == std::string(200000, program->binary[0]);
}

TEST_F(Cache, AnyCutOrChangedByteIsAMiss) {
  cache_.Store(key_, program_);
  const std::string file = ProgramFile(key_);
  const std::string good = platform::ReadFile(file, 1000).value();
  const auto loads = [&](const std::string& bytes) {
    platform::Remove(file);
    platform::AppendToFile(file, bytes);
    return cache_.Load(key_).has_value();
  };
  for (std::size_t at = 0; at < good.size(); ++at) {
    std::string changed = good;
    changed[at] ^= 1;
    EXPECT_FALSE(loads(changed)) << at;
    EXPECT_FALSE(loads(good.substr(0, at))) << at;
  }
  EXPECT_FALSE(loads(good + "0:"));
  EXPECT_TRUE(cache_.Store(key_, program_));
  EXPECT_EQ(cache_.Load(key_), program_);
}

TEST_F(Cache, ARecordUnderAnotherNameIsAMiss) {
  cache_.Store(key_, program_);
  const Key other = KeyFor("other");
  platform::AppendToFile(ProgramFile(other), platform::ReadFile(ProgramFile(key_), 1000).value());
  EXPECT_EQ(cache_.Load(other), std::nullopt);
}

TEST_F(Cache, AFolderInARecordsPlaceIsAMiss) {
  platform::CreateFolders(ProgramFile(key_));
  EXPECT_FALSE(cache_.Store(key_, program_));
  EXPECT_EQ(cache_.Load(key_), std::nullopt);
}

TEST_F(Cache, ComesBackAfterItsFolderIsDeleted) {
  platform::Remove(path_);
  EXPECT_EQ(cache_.Load(key_), std::nullopt);
  EXPECT_TRUE(cache_.Store(key_, program_));
  EXPECT_EQ(cache_.Load(key_), program_);
}

TEST_F(Cache, IsOffWhereItsFolderCannotBeMade) {
  platform::AppendToFile(folder_.Path("home"), "a file");
  const DiskCache cache(platform::JoinPath(folder_.Path("home"), "cache"), kDefaultLimitBytes);
  EXPECT_TRUE(Mentions(cache.Notice(), folder_.Path("home")));
  EXPECT_FALSE(cache.Store(key_, program_));
  EXPECT_EQ(cache.SaveSource(key_, "source"), "");
  EXPECT_EQ(cache.Load(key_), std::nullopt);
}

TEST_F(Cache, IsOffWithoutAHome) {
  const test::ScopedEnv unset[] = {{"CLGEMM_CACHE_DIR", std::nullopt},
                                   {"XDG_CACHE_HOME", std::nullopt},
                                   {"HOME", std::nullopt},
                                   {"LOCALAPPDATA", std::nullopt}};
  const DiskCache cache = DiskCache::FromEnvironment();
  EXPECT_TRUE(Mentions(cache.Notice(), "set CLGEMM_CACHE_DIR"));
  EXPECT_FALSE(cache.Store(key_, program_));
}

TEST_F(Cache, IsNotLoadedFromAFolderThatOthersCanWrite) {
  ASSERT_TRUE(cache_.Store(key_, program_));
  LetEverybodyWrite(path_);
  EXPECT_EQ(cache_.Load(key_), std::nullopt);
  EXPECT_FALSE(cache_.Store(key_, program_));
  EXPECT_TRUE(Mentions(DiskCache(path_, kDefaultLimitBytes).Notice(), "is not private"));
}

TEST_F(Cache, EightProcessesFillItAtOnce) {
  platform::Remove(path_);
  std::vector<test::Child> writers;
  for (const char* letter : {"a", "b", "c", "d", "e", "f", "g", "h"}) {
    writers.push_back(test::StartChild({"fill-cache", path_, key_.digest, letter, "5"}));
  }
  for (const test::Child& writer : writers) {
    for (int round = 0; round < 5; ++round) {
      EXPECT_EQ(NextLine(*writer), "stored");
      EXPECT_TRUE(IsWhole(cache_.Load(key_)));
    }
  }
  EXPECT_EQ(platform::ListFiles(path_).size(), 1U);
}

TEST_F(Cache, SurvivesWritersKilledInMidWrite) {
  for (const char* letter : {"a", "b", "c", "d", "e"}) {
    const test::Child writer = test::StartChild({"fill-cache", path_, key_.digest, letter, "5000"});
    ASSERT_EQ(NextLine(*writer), "stored");
    writer->Kill();
    EXPECT_TRUE(IsWhole(cache_.Load(key_)));
  }
}

TEST_F(Cache, SweepsUpWhatAKilledWriterLeft) {
  const std::string abandoned = ProgramFile(key_) + ".1-0-0.tmp";
  const std::string in_progress = ProgramFile(key_) + ".2-0-0.tmp";
  platform::AppendToFile(abandoned, "half");
  platform::AppendToFile(in_progress, "half");
  platform::Touch(abandoned, std::chrono::hours(1));
  cache_.Store(key_, program_);
  EXPECT_FALSE(platform::Exists(abandoned));
  EXPECT_TRUE(platform::Exists(in_progress));
}

#ifndef _WIN32
TEST_F(Cache, AFullDiskLeavesTheOldRecordAndNoLitter) {
  cache_.Store(key_, program_);
  const test::Child writer =
      test::StartChildOnFullDisk({"fill-cache", path_, key_.digest, "a", "1"});
  EXPECT_EQ(NextLine(*writer), "dropped");
  EXPECT_EQ(cache_.Load(key_), program_);
  EXPECT_EQ(platform::ListFiles(path_).size(), 1U);
}

TEST_F(Cache, IsForItsOwnerAlone) {
  cache_.Store(key_, program_);
  EXPECT_EQ(fs::status(path_).permissions() & fs::perms::all, fs::perms::owner_all);
  EXPECT_EQ(fs::status(ProgramFile(key_)).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Cache, IsStillReadWhenItIsReadOnly) {
  cache_.Store(key_, program_);
  fs::permissions(path_, fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_EQ(DiskCache(path_, kDefaultLimitBytes).Load(key_), program_);
  fs::permissions(path_, fs::perms::owner_all);
}
#endif

}  // namespace
}  // namespace clgemm::cache
