// The databases that exist outside these tests: users' old files, and those of tuning-db/.
#include "library/database/shipped.hpp"
#include "library/database/tunings.hpp"
#include "test/database/fixture.hpp"

namespace clgemm {

std::span<const EmbeddedFile> StoredDatabases();  // See CMakeLists.txt.

namespace database {
namespace {

// Users have files like version-1.json. If a change makes this fail, undo the change: never edit
// the file.
TEST_F(Database, OfVersion1OpensWholeAndSurvivesARewrite) {
  platform::WriteFileAtomically(path_, StoredDatabases().front().contents);
  RequireWritable(path_);
  for (const Contents& contents :
       {ParseDatabase(StoredDatabases().front().contents), ReadDatabase(path_)}) {
    EXPECT_EQ(contents.problems, std::vector<std::string>());
    ASSERT_EQ(contents.devices.size(), 2U);
    EXPECT_EQ(contents.devices[0].device.architecture, "sm_90");
    EXPECT_EQ(contents.devices[0].entries.size(), 9U);
    EXPECT_EQ(contents.devices[1].entries.size(), 5U);
    const Entry& entry = contents.devices[0].entries.at(4);
    EXPECT_EQ(ToString(entry.key), "half NN 512x512x1024 batch 8");
    EXPECT_TRUE(test::Mentions(ToString(entry.variant), " tile_m=128"));
    EXPECT_DOUBLE_EQ(entry.seconds, 50e-6);
  }
}

TEST(ShippedDatabases, OpenWholeAndAreFoundByNameAndByArchitecture) {
  for (const EmbeddedFile& file : ShippedFiles()) {
    SCOPED_TRACE(file.path);
    const Contents contents = ParseDatabase(file.contents);
    EXPECT_EQ(contents.problems, std::vector<std::string>());
    ASSERT_EQ(contents.devices.size(), 1U);
    autogemm::DeviceTraits same_name;
    same_name.name = contents.devices[0].device.name;
    autogemm::DeviceTraits same_architecture;
    same_architecture.architecture = contents.devices[0].device.architecture;
    EXPECT_EQ(LoadTunings(same_name, {{}, {&file, 1}}).tables.size(), 1U);
    EXPECT_EQ(LoadTunings(same_architecture, {{}, {&file, 1}}).tables.size(),
              same_architecture.architecture.empty() ? 0U : 1U);
  }
}

// A shipped file that fails this was not written by clblas-tune; `database merge` rewrites it.
TEST(ShippedDatabases, ReadLineByLineAsTheyDoAsJson) {
  for (const EmbeddedFile& file : ShippedFiles()) {
    SCOPED_TRACE(file.path);
    const ShippedParts parts = SplitShipped(file.contents);
    ASSERT_LT(parts.document.size(), 1000U);
    const Table by_lines("", ParseDatabase(parts.document).devices.at(0), parts.lines);
    const Table as_json("", ParseDatabase(file.contents).devices.at(0));
    const auto rows = by_lines.Rows();
    const auto expected = as_json.Rows();
    ASSERT_EQ(rows.size(), expected.size());
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Entry& entry = expected[index].get().entry;
      const Entry& read = rows[index].get().entry;
      ASSERT_TRUE(read.key == entry.key) << ToString(entry.key);
      ASSERT_TRUE(read.variant == entry.variant) << ToString(entry.key);
      ASSERT_EQ(read.seconds, entry.seconds) << ToString(entry.key);
    }
  }
}

}  // namespace
}  // namespace database
}  // namespace clgemm
