// The databases that exist outside these tests: users' old files, and those of tuning-db/.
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

}  // namespace
}  // namespace database
}  // namespace clgemm
