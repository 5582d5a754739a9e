#include "library/platform/system.hpp"

#include <gtest/gtest.h>

#include "test/support/scoped.hpp"

namespace clgemm::platform {
namespace {

using test::ScopedEnv;

TEST(Environment, HoldsUtf8AndTakesEmptyForUnset) {
  const ScopedEnv variable("CLGEMM_TEST_TEXT", "Größe 行列");
  EXPECT_EQ(GetEnv("CLGEMM_TEST_TEXT"), "Größe 行列");
  SetEnv("CLGEMM_TEST_TEXT", "");
  EXPECT_EQ(GetEnv("CLGEMM_TEST_TEXT"), std::nullopt);
}

TEST(Environment, FlagsTakeTheUsualWords) {
  for (const char* word : {"0", "off", "No", " FALSE "}) {
    const ScopedEnv flag("CLGEMM_TEST_FLAG", word);
    EXPECT_FALSE(GetEnvFlag("CLGEMM_TEST_FLAG", true)) << word;
  }
  for (const char* word : {"1", "on", "yes"}) {
    const ScopedEnv flag("CLGEMM_TEST_FLAG", word);
    EXPECT_TRUE(GetEnvFlag("CLGEMM_TEST_FLAG", false)) << word;
  }
  EXPECT_TRUE(GetEnvFlag("CLGEMM_TEST_FLAG", true));
  EXPECT_FALSE(GetEnvFlag("CLGEMM_TEST_FLAG", false));
}

TEST(ByteCount, TakesBinaryUnits) {
  EXPECT_EQ(ParseByteCount("0"), 0);
  EXPECT_EQ(ParseByteCount("1000 B"), 1000);
  EXPECT_EQ(ParseByteCount("4k"), 4096);
  EXPECT_EQ(ParseByteCount("512MB"), 536870912);
  EXPECT_EQ(ParseByteCount("2 GiB"), 2147483648);
}

TEST(ByteCount, RefusesAllElse) {
  for (const char* text :
       {"", "M", "-1", "1.5G", "12 apples", "1Gx", "99999999999G", "99999999999999999999"}) {
    EXPECT_EQ(ParseByteCount(text), std::nullopt) << text;
  }
}

#ifdef _WIN32
TEST(UserFolders, AreLocalAppData) {
  const ScopedEnv folder("LOCALAPPDATA", "C:\\Users\\Zoë\\AppData\\Local");
  EXPECT_EQ(UserCacheFolder(), "C:\\Users\\Zoë\\AppData\\Local");
  EXPECT_EQ(UserDataFolder(), UserCacheFolder());
}
#else
TEST(UserFolders, FollowXdgThenHome) {
  const ScopedEnv home("HOME", "/home/zoë");
  const ScopedEnv cache("XDG_CACHE_HOME", "/fast/cache");
  const ScopedEnv data("XDG_DATA_HOME", "relative/and/so/ignored");
  EXPECT_EQ(UserCacheFolder(), "/fast/cache");
  EXPECT_EQ(UserDataFolder(), "/home/zoë/.local/share");
  const ScopedEnv no_home("HOME", std::nullopt);
  EXPECT_EQ(UserDataFolder(), std::nullopt);
}
#endif

TEST(Symbols, AreFoundInLoadedLibrariesOnly) {
  EXPECT_NE(FindLoadedSymbol("malloc"), nullptr);
  EXPECT_NE(FindNextSymbol("malloc"), nullptr);
  EXPECT_EQ(FindLoadedSymbol("clgemm_no_such_symbol"), nullptr);
  EXPECT_EQ(LoadSymbol("clgemm-no-such-library", "malloc"), nullptr);
}

}  // namespace
}  // namespace clgemm::platform
