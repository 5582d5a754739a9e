#include "library/database/reader.hpp"

#include "test/database/fixture.hpp"

namespace clgemm::database {
namespace {

using test::Mentions;

testing::AssertionResult IsRefusedBecause(const std::string& text, std::string_view reason) {
  const Contents contents = ParseDatabase(text);
  if (contents.readable || !contents.devices.empty()) {
    return testing::AssertionFailure() << "it was read";
  }
  return Mentions(contents.problems.at(0), reason);
}

// The good entry after it must still be read.
testing::AssertionResult IsSkippedBecause(const std::string& entry, std::string_view reason,
                                          const std::string& more_variants = "") {
  const Contents contents = ParseDatabase(DatabaseText(entry + "," + kGoodEntry, more_variants));
  if (contents.devices.at(0).entries.size() != 1 || contents.problems.size() != 1 ||
      !contents.problems[0].starts_with("device 1, entry 1 is skipped: ")) {
    return testing::AssertionFailure() << "it was not the one entry skipped";
  }
  return Mentions(contents.problems[0], reason);
}

TEST(Reader, ReadsEveryFieldOfAnEntry) {
  const Contents contents = ParseDatabase(DatabaseText(
      R"({"type": "float", "mode": "tf32", "transposes": "CN", "m": 1, "n": 2, "k": 3, "batch": 4,
          "variant": "plain", "microseconds": 2.5, "comment": "unknown fields are allowed"})"));
  ASSERT_TRUE(contents.problems.empty());
  const Entry& entry = contents.devices.at(0).entries.at(0);
  EXPECT_EQ(ToString(entry.key), "float tf32 TN 1x2x3 batch 4");
  EXPECT_EQ(entry.variant, autogemm::ReferenceVariant());
  EXPECT_DOUBLE_EQ(entry.seconds, 2.5e-6);
}

TEST(Reader, TakesWhatEditorsSave) {
  for (const std::string& text : {std::string(), std::string(" \r\n"), std::string("\xEF\xBB\xBF"),
                                  "\xEF\xBB\xBF" + DatabaseText("\r\n" + kGoodEntry + "\r\n")}) {
    EXPECT_TRUE(ParseDatabase(text).problems.empty()) << text;
  }
}

TEST(Reader, SkipsABadEntryAndSaysWhy) {
  const std::string cases[][3] = {
      {"\"float\"", "\"quad\"", "\"type\" is \"quad\", not one of float double"},
      {"\"float\"", "\"double\", \"mode\": \"tf32\"", "applies to float only"},
      {"\"NN\"", "\"NX\"", "\"transposes\" is \"NX\""},
      {"\"m\": 8", "\"m\": 0", "\"m\" is 0, not a whole number from 1"},
      {"\"m\": 8", "\"m\": 8.5", "\"m\" is 8.5"},
      {"\"m\": 8", "\"m\": \"8\"", "\"m\" is \"8\""},
      {"\"m\": 8", "\"m\": 18446744073709551615", "\"m\" is 18446744073709551615"},
      {"\"m\": 8, \"n\": 8", "\"m\": 2000000000, \"n\": 2000000000", "past 2^56"},
      {"\"k\": 8,", "", "\"k\" is missing"},
      {"\"plain\"", "\"lost\"", "variant \"lost\" is not in \"variants\""},
      {": 5}", ": -5}", "\"microseconds\" is -5"},
      {kGoodEntry, "null", "null is not an object"}};
  for (const auto& [old_part, new_part, reason] : cases) {
    EXPECT_TRUE(IsSkippedBecause(Replaced(kGoodEntry, old_part, new_part), reason)) << new_part;
  }
}

TEST(Reader, SkipsTheEntriesOfAVariantThatItDoesNotKnow) {
  const std::string entry = Replaced(kGoodEntry, "plain", "odd");
  const std::string parameter(TiledVariant(0).family->Space().front().name);
  EXPECT_TRUE(IsSkippedBecause(entry, "unknown kernel family \"quantum\"",
                               R"("odd": {"family": "quantum"},)"));
  EXPECT_TRUE(IsSkippedBecause(entry, "has no parameter \"spin\"",
                               R"("odd": {"family": "tiled", "parameters": {"spin": 1}},)"));
  EXPECT_TRUE(IsSkippedBecause(
      entry, "cannot be -7",
      R"("odd": {"family": "tiled", "parameters": {")" + parameter + R"(": -7}},)"));
}

TEST(Reader, SkipsABadDeviceAndReadsTheNext) {
  const Contents contents =
      ParseDatabase(Replaced(DatabaseText(kGoodEntry), "[{", R"([{"name": 7}, {)"));
  EXPECT_EQ(contents.devices.size(), 1U);
  EXPECT_TRUE(Mentions(contents.problems.at(0), "device 1 is skipped: \"name\" is 7"));
}

TEST(Reader, RefusesWhatIsNoDatabaseOfItsVersion) {
  const std::string good = DatabaseText(kGoodEntry);
  EXPECT_TRUE(IsRefusedBecause(good.substr(0, 50), "not JSON"));
  EXPECT_TRUE(IsRefusedBecause("{\n\"version\": 1,,}", "line 2"));
  EXPECT_TRUE(IsRefusedBecause("\xFF\xFE{", "UTF-16"));
  EXPECT_TRUE(IsRefusedBecause(good + '\0' + "more", "NUL"));
  EXPECT_TRUE(IsRefusedBecause("[]", "not an object"));
  EXPECT_TRUE(IsRefusedBecause(R"({"version": 1})", "\"devices\" is missing"));
  EXPECT_TRUE(IsRefusedBecause(Replaced(good, ": 1,", ": 2,"), "its format is version 2"));
}

TEST(Reader, HasLimitsOnNestingSizeAndFaults) {
  const auto nested = [](std::size_t levels) {
    return R"({"version": 1, "devices": [], "note": "[[[\"[[[", "x": )" +
           std::string(levels - 1, '[') + std::string(levels - 1, ']') + "}";
  };
  EXPECT_TRUE(ParseDatabase(nested(kMaxNesting)).readable);
  EXPECT_TRUE(IsRefusedBecause(nested(kMaxNesting + 1), "deeper than 32"));
  EXPECT_TRUE(IsRefusedBecause(nested(1000000), "deeper than 32"));
  EXPECT_TRUE(IsRefusedBecause(std::string(kMaxFileBytes + 1, ' '), "larger than 16777216 bytes"));
  std::string junk = "0";
  for (int count = 0; count < 10000; ++count) junk += ",0";
  EXPECT_TRUE(IsRefusedBecause(DatabaseText(junk), "more than 10000 faults"));
}

TEST_F(Database, AMissingFileIsEmptyAndAnUnreadableOneSaysWhy) {
  EXPECT_TRUE(ReadDatabase(path_).readable);
  EXPECT_TRUE(Mentions(ReadDatabase(folder_.Path()).problems.at(0), folder_.Path()));
}

}  // namespace
}  // namespace clgemm::database
