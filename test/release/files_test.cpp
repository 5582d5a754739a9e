// The databases and the record that a release wrote open whole. If a change makes this fail, undo
// the change or add a migration: never edit the files.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "library/database/reader.hpp"
#include "library/platform/files.hpp"
#include "library/tuner/shapes/shape_list.hpp"

namespace clgemm {
namespace {

TEST(ReleasedDatabases, KeepEveryEntryWithItsParameters) {
  std::size_t entries = 0;
  for (const platform::FileInfo& file : platform::ListFiles(RELEASE_FOLDER "/tuning-db")) {
    if (file.name == "schema.json") continue;
    SCOPED_TRACE(file.name);
    const std::string path = RELEASE_FOLDER "/tuning-db/" + file.name;
    const database::Contents contents = database::ReadDatabase(path);
    EXPECT_EQ(contents.problems, std::vector<std::string>());
    const auto stored =
        nlohmann::json::parse(platform::ReadFile(path, file.bytes).value()).at("devices").at(0);
    ASSERT_EQ(contents.devices.at(0).entries.size(), stored.at("entries").size());
    auto entry = contents.devices[0].entries.begin();
    for (const auto& written : stored.at("entries")) {
      const std::string read = ToString((entry++)->variant) + ' ';
      const auto& variant = stored.at("variants").at(written.at("variant").get<std::string>());
      for (const auto& [name, value] : variant.at("parameters").items()) {
        EXPECT_NE(read.find(' ' + name + '=' + value.dump() + ' '), std::string::npos) << read;
      }
      ++entries;
    }
  }
  EXPECT_GT(entries, 1000U);
}

TEST(ReleasedRecords, KeepEveryRow) {
  const auto rows = tuner::ReadShapeList(RELEASE_FOLDER "/record.txt");
  ASSERT_EQ(rows.size(), 4U);
  EXPECT_EQ(rows[0].shape, (autogemm::Shape{48, 16, 80, 1}));
  EXPECT_EQ(rows[0].mode, MathMode::kSplit);
  EXPECT_EQ(rows[0].count, 3);
  EXPECT_EQ(rows[1].type, DataType::kComplexDouble);
  EXPECT_EQ(rows[1].transpose_a, Transpose::kYes);
  EXPECT_EQ(rows[2].shape.batch, 12);
  EXPECT_EQ(rows[3].type, DataType::kInt8);
  EXPECT_EQ(rows[3].transpose_b, Transpose::kYes);
}

}  // namespace
}  // namespace clgemm
