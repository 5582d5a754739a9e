#include "library/database/writer.hpp"

#include <array>
#include <cmath>
#include <locale>

#include "test/child/children.hpp"
#include "test/database/fixture.hpp"

namespace clgemm::database {
namespace {

using test::Mentions;
using test::MessageOf;

TEST_F(Database, IsWrittenSortedWithOneEntryToALine) {
  Entry batched = CubeEntry(16, 1.23456e-5);
  batched.key = {DataType::kFloat, MathMode::kSplit, Transpose::kYes, Transpose::kNo, {1, 2, 3, 4}};
  Store({batched, CubeEntry(64, 0.25)});
  const std::string name = Text().substr(Text().find("reference-"), 15);
  std::string text = Text();
  while (text.find(name) != std::string::npos) text = Replaced(text, name, "R");
  EXPECT_EQ(text, R"({
 "version": 1,
 "devices": [
  {
   "name": "Test device",
   "variants": {
    "R": {"family": "reference", "parameters": {}}
   },
   "entries": [
    {"type": "float", "transposes": "NN", "m": 64, "n": 64, "k": 64, "variant": "R", )"
                  R"("microseconds": 250000.0},
    {"type": "float", "mode": "split", "transposes": "TN", "m": 1, "n": 2, "k": 3, "batch": 4, )"
                  R"("variant": "R", "microseconds": 12.35}
   ]
  }
 ]
}
)");
}

TEST_F(Database, AnEntryReplacesThatOfItsKeyAndFreesItsVariant) {
  Store({CubeEntry(8, 1e-3), CubeEntry(16, 1e-3, TiledVariant(0))});
  Store({CubeEntry(8, 2e-3, TiledVariant(1))});
  const std::vector<Entry> entries = Entries();
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].variant, TiledVariant(1));
  EXPECT_EQ(entries[1].variant, TiledVariant(0));
  EXPECT_FALSE(Mentions(Text(), "reference"));

  RemoveEntries(path_, device_, std::array{entries[0].key});
  EXPECT_EQ(Entries().size(), 1U);
  EXPECT_EQ(Entries().at(0).key, entries[1].key);
}

TEST_F(Database, ARewriteKeepsWhatItDoesNotUnderstand) {
  const std::string future_entry = Replaced(kGoodEntry, "plain", "future");
  std::string text = DatabaseText(Replaced(kGoodEntry, "{", R"({"on_entry": [1, 2], )") + "," +
                                      future_entry + R"(, "no entry at all")",
                                  R"("future": {"family": "quantum", "on_variant": true}, )");
  text = Replaced(text, "\"name\"", R"("on_device": {"a": null}, "name")");
  text = Replaced(text, "\"devices\": [", R"("on_file": "größe", "devices": ["no device", )");
  platform::WriteFileAtomically(path_, text);

  Store({CubeEntry(8, 1e-3, TiledVariant(0))});
  EXPECT_EQ(Entries().at(0).variant, TiledVariant(0));
  for (const char* kept : {"\"on_entry\": [1, 2]", "\"on_variant\": true", "\"on_device\"",
                           "\"on_file\": \"größe\"", "no device", "no entry at all"}) {
    EXPECT_TRUE(Mentions(Text(), kept));
  }
  EXPECT_TRUE(Mentions(Text(), future_entry));
}

TEST_F(Database, AFileThatCannotBeReadIsNeverOverwritten) {
  for (const std::string text : {"{\"version\": 1, \"devi", R"({"version": 2, "devices": []})"}) {
    platform::WriteFileAtomically(path_, text);
    EXPECT_TRUE(Mentions(MessageOf([&] { RequireWritable(path_); }), path_));
    EXPECT_TRUE(Mentions(MessageOf([&] { Store({CubeEntry(8, 1)}); }), "was left as it is"));
    EXPECT_EQ(Text(), text);
  }
}

TEST_F(Database, WhatCouldNotBeReadBackIsNotWritten) {
  Store({CubeEntry(8, 1e-3)});
  const std::string before = Text();
  EXPECT_THROW(Store({CubeEntry(16, 1e-3), CubeEntry(32, std::nan(""))}), std::runtime_error);
  EXPECT_THROW(Store({CubeEntry(0, 1e-3)}), std::runtime_error);
  EXPECT_EQ(Text(), before);
}

TEST_F(Database, ADevicesNameStaysText) {
  const Device odd{.name = "\"GPU\"\\\n\xFF", .driver = "1.0"};
  const std::string path = platform::JoinPath(folder_.Path("new folder"), "tuning.json");
  StoreEntries(path, odd, std::array{CubeEntry(8, 1)});
  StoreEntries(path, odd, std::array{CubeEntry(16, 1)});
  const Contents contents = ReadDatabase(path);
  ASSERT_EQ(contents.devices.size(), 1U);
  EXPECT_EQ(contents.devices[0].device.name, "\"GPU\"\\\n\xEF\xBF\xBD");
  EXPECT_EQ(contents.devices[0].entries.size(), 2U);
}

TEST_F(Database, AMergeKeepsTheFasterEntry) {
  Store({CubeEntry(8, 1e-3), CubeEntry(16, 1e-3)});
  const std::vector<DeviceEntries> other = {
      {device_, {CubeEntry(8, 2e-3), CubeEntry(16, 5e-4), CubeEntry(32, 1)}},
      {{.name = "Other device"}, {CubeEntry(8, 1)}}};
  const MergeCounts counts = MergeEntries(path_, other);
  EXPECT_EQ(std::tuple(counts.added, counts.replaced, counts.kept), std::tuple(2, 1, 1));
  EXPECT_DOUBLE_EQ(Entries().at(0).seconds, 1e-3);
  EXPECT_DOUBLE_EQ(Entries().at(1).seconds, 5e-4);
  EXPECT_EQ(MergeEntries(path_, other).kept, 4);
}

TEST_F(Database, TheLocaleChangesNoByte) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  Store({CubeEntry(4096, 1.5e-6)});
  const std::string expected = Text();
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new German));
  Store({CubeEntry(4096, 1.5e-6)});
  std::locale::global(before);
  EXPECT_EQ(Text(), expected);
}

TEST_F(Database, WritersAtOnceLoseNoEntry) {
  std::vector<test::Child> writers;
  for (const char* m : {"1", "2", "3", "4"}) {
    writers.push_back(test::StartChild({"fill-database", path_, m, "10"}));
  }
  for (const test::Child& writer : writers) EXPECT_EQ(writer->Wait(test::kPatience), 0);
  EXPECT_EQ(Entries().size(), 40U);
}

TEST_F(Database, AKilledWriterLosesNothingThatItStored) {
  const test::Child writer = test::StartChild({"fill-database", path_, "1", "5000"});
  for (int count = 0; count < 5; ++count) ASSERT_EQ(test::NextLine(*writer), "stored");
  writer->Kill();
  const std::size_t stored = Entries().size();
  EXPECT_GE(stored, 5U);
  Store({CubeEntry(8, 1)});
  EXPECT_EQ(Entries().size(), stored + 1);
}

#ifndef _WIN32
TEST_F(Database, AFullDiskLeavesTheFileWhole) {
  const test::Child writer = test::StartChildOnFullDisk({"fill-database", path_, "1", "5000"});
  std::size_t stored = 0;
  std::string line;
  while ((line = test::NextLine(*writer)) == "stored") ++stored;
  EXPECT_TRUE(Mentions(line, "was left as it is: cannot write " + path_));
  EXPECT_EQ(Entries().size(), stored);
}
#endif

}  // namespace
}  // namespace clgemm::database
