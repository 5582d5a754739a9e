// The cache in ordinary use.
#include <array>
#include <set>

#include "test/cache/fixture.hpp"

namespace clgemm::cache {
namespace {

using autogemm::DeviceTraits;
using std::chrono::hours;
using test::Mentions;
using test::ScopedEnv;

TEST(CacheKey, ChangesWithSourceOptionsDeviceAndDriver) {
  std::set<std::string> digests = {MakeKey("ab", "c", {}).digest, MakeKey("a", "bc", {}).digest,
                                   MakeKey("ab", "d", {}).digest, MakeKey("ax", "c", {}).digest};
  for (const auto field : {&DeviceTraits::name, &DeviceTraits::vendor, &DeviceTraits::platform,
                           &DeviceTraits::driver_version, &DeviceTraits::architecture}) {
    DeviceTraits device;
    device.*field = "../other";
    digests.insert(MakeKey("ab", "c", device).digest);
  }
  EXPECT_EQ(digests.size(), 9U);
  EXPECT_EQ(MakeKey("ab", "c", {}), MakeKey("ab", "c", {}));
  EXPECT_NE(CombineKeys(std::array{KeyFor("a"), KeyFor("b")}),
            CombineKeys(std::array{KeyFor("b"), KeyFor("a")}));
}

TEST_F(Cache, GivesBackWhatAnotherInstanceStored) {
  EXPECT_EQ(cache_.Notice(), "");
  EXPECT_EQ(cache_.Load(key_), std::nullopt);
  ASSERT_TRUE(DiskCache(path_, kDefaultLimitBytes).Store(key_, program_));
  EXPECT_EQ(cache_.Load(key_), program_);
  EXPECT_EQ(cache_.Load(KeyFor("other")), std::nullopt);
  cache_.Forget(key_);
  EXPECT_EQ(cache_.Load(key_), std::nullopt);
}

TEST_F(Cache, AVerdictKeepsTheBinary) {
  cache_.Store(key_, program_);
  cache_.StoreVerdict(key_, Verdict::kWrong);
  EXPECT_EQ(cache_.Load(key_), (Program{program_.binary, Verdict::kWrong, program_.label}));
}

TEST_F(Cache, ARefusalIsBelievedForADay) {
  const RefusedBuild refusal{-11, "line 1: error\nline 2", "tiled"};
  const auto now = std::chrono::system_clock::now();
  cache_.StoreRefusal(key_, refusal, now - hours(23));
  EXPECT_EQ(cache_.LoadRefusal(key_), refusal);
  cache_.StoreRefusal(key_, refusal, now - hours(25));
  EXPECT_EQ(cache_.LoadRefusal(key_), std::nullopt);
  cache_.StoreRefusal(key_, refusal, now + hours(1000));
  EXPECT_EQ(cache_.LoadRefusal(key_), std::nullopt);
}

TEST_F(Cache, DropsTheLeastRecentlyUsedToKeepItsLimit) {
  const DiskCache small(path_, 3500);
  const Program kilobyte{.binary = std::string(1000, 'x')};
  int age = 10;
  for (const char* source : {"used again", "oldest", "newer"}) {
    small.Store(KeyFor(source), kilobyte);
    platform::Touch(ProgramFile(KeyFor(source)), hours(--age));
  }
  EXPECT_TRUE(small.Load(KeyFor("used again")));
  EXPECT_TRUE(small.Store(KeyFor("newest"), kilobyte));
  EXPECT_FALSE(small.Load(KeyFor("oldest")));

  EXPECT_FALSE(small.Store(key_, {.binary = std::string(4000, 'x')}));
  for (const char* source : {"used again", "newer", "newest"}) {
    EXPECT_TRUE(small.Load(KeyFor(source))) << source;
  }
}

TEST_F(Cache, ListsAndClearsOnlyItsOwnFiles) {
  const std::string foreign = platform::JoinPath(path_, "thesis.cl");
  platform::WriteFileAtomically(foreign, "years of work");
  cache_.Store(key_, program_);
  cache_.StoreRefusal(key_, {.label = "refused"});
  EXPECT_EQ(platform::ReadFile(cache_.SaveSource(key_, "source"), 100), "source");
  platform::WriteFileAtomically(ProgramFile(KeyFor("damaged")), "junk");

  std::set<std::pair<Item::Kind, std::string>> listed;
  for (const Item& item : cache_.List()) listed.emplace(item.kind, item.label);
  EXPECT_EQ(listed, (decltype(listed){{Item::Kind::kProgram, program_.label},
                                      {Item::Kind::kRefusedBuild, "refused"},
                                      {Item::Kind::kSource, ""},
                                      {Item::Kind::kDamaged, ""}}));
  EXPECT_EQ(cache_.Clear(), 4);
  EXPECT_TRUE(platform::Exists(foreign));
}

TEST_F(Cache, TakesItsSettingsFromTheEnvironment) {
  const ScopedEnv folder("CLGEMM_CACHE_DIR", path_);
  const ScopedEnv limit("CLGEMM_CACHE_LIMIT", "2M");
  EXPECT_EQ(DiskCache::FromEnvironment().Folder(), path_);
  EXPECT_EQ(DiskCache::FromEnvironment().LimitBytes(), 2 << 20);

  platform::SetEnv("CLGEMM_CACHE_LIMIT", "lots");
  EXPECT_EQ(DiskCache::FromEnvironment().LimitBytes(), kDefaultLimitBytes);
  EXPECT_TRUE(Mentions(DiskCache::FromEnvironment().Notice(), "CLGEMM_CACHE_LIMIT=lots"));

  platform::SetEnv("CLGEMM_CACHE_LIMIT", "0");
  EXPECT_FALSE(DiskCache::FromEnvironment().Store(key_, program_));
}

TEST_F(Cache, LiesInTheUsersCacheFolderByDefault) {
  const ScopedEnv unset("CLGEMM_CACHE_DIR", std::nullopt);
  const ScopedEnv posix("XDG_CACHE_HOME", folder_.Path());
  const ScopedEnv windows("LOCALAPPDATA", folder_.Path());
  EXPECT_EQ(DiskCache::FromEnvironment().Folder(), folder_.Path("clgemm"));
}

}  // namespace
}  // namespace clgemm::cache
