#include "library/database/tunings.hpp"

#include <array>

#include "test/database/fixture.hpp"

namespace clgemm::database {
namespace {

using test::ScopedEnv;

autogemm::DeviceTraits Traits(std::string name, std::string architecture) {
  autogemm::DeviceTraits traits;
  traits.name = std::move(name);
  traits.architecture = std::move(architecture);
  return traits;
}

std::string FileFor(const std::string& name, const std::string& architecture) {
  return Replaced(DatabaseText(kGoodEntry), "Test device",
                  name + R"(", "architecture": ")" + architecture);
}

std::vector<std::string> Origins(const Tunings& tunings) {
  std::vector<std::string> origins;
  for (const Table& table : tunings.tables) {
    origins.push_back(table.MeasuredOn().name + " in " + table.File());
  }
  return origins;
}

TEST_F(Database, TheNameComesBeforeTheArchitectureAndTheUserBeforeWhatIsShipped) {
  for (const Device& device : {Device{"H200", "sm_90"}, {"A100", "sm_80"}, {"H100", "sm_90"}}) {
    StoreEntries(path_, device, std::array{CubeEntry(8, 1)});
  }
  const std::string gh200 = FileFor("GH200", "sm_90");
  const std::string h100 = FileFor("H100", "sm_90");
  const std::array<EmbeddedFile, 2> shipped = {{{"gh200.json", gh200}, {"h100.json", h100}}};
  EXPECT_EQ(Origins(LoadTunings(Traits("H100", "sm_90"), {path_, shipped})),
            (std::vector<std::string>{"H100 in " + path_, "H100 in built-in h100.json",
                                      "H200 in " + path_, "GH200 in built-in gh200.json"}));
}

TEST_F(Database, ADeviceKeepsItsEntriesWhenItsSoftwareIsUpdated) {
  const std::string before = "Radeon (navi23, LLVM 15.0.6, DRM 3.49, 6.1.0-17)";
  const std::string after = "Radeon (radeonsi, navi23, ACO, DRM 3.61, 6.12.9-amd64)";
  StoreEntries(path_, {before}, std::array{CubeEntry(8, 1)});
  EXPECT_EQ(Origins(LoadTunings(Traits(after, "gfx1032"), {path_})),
            std::vector{before + " in " + path_});
  EXPECT_TRUE(
      LoadTunings(Traits(Replaced(after, "navi23", "navi31"), "gfx1100"), {path_}).tables.empty());
  StoreEntries(path_, {after}, std::array{CubeEntry(16, 1)});
  const Tunings tunings = LoadTunings(Traits(after, "gfx1032"), {path_});
  ASSERT_EQ(tunings.tables.size(), 1U);
  EXPECT_EQ(tunings.tables[0].Rows().size(), 2U);
}

TEST_F(Database, ChipsOfOneNameKeepTheirEntriesApart) {
  const auto adreno = [](const std::string& chip) {
    autogemm::DeviceTraits traits = Traits("Adreno", "adreno-" + chip);
    traits.chip = chip;
    return traits;
  };
  StoreEntries(path_, {"Adreno"}, std::array{CubeEntry(8, 1)});
  for (const char* chip : {"610", "740"})
    StoreEntries(path_, DeviceOf(adreno(chip)), std::array{CubeEntry(8, 1)});
  EXPECT_EQ(Origins(LoadTunings(adreno("740"), {path_})),
            (std::vector{"Adreno [740] in " + path_, "Adreno in " + path_}));
}

TEST_F(Database, UnknownArchitecturesAreNotAlike) {
  Store({CubeEntry(8, 1)});
  EXPECT_TRUE(LoadTunings(Traits("Other device", ""), {path_, {}}).tables.empty());
}

TEST_F(Database, ACpuTakesNoOtherCpusEntries) {
  StoreEntries(path_, {"EPYC", "cpu-avx512"}, std::array{CubeEntry(8, 1)});
  const std::string epyc = FileFor("EPYC", "cpu-avx512");
  const std::string xeon = FileFor("Xeon", "cpu-avx512");
  const std::array<EmbeddedFile, 2> shipped = {{{"epyc.json", epyc}, {"xeon.json", xeon}}};
  autogemm::DeviceTraits device = Traits("Xeon", "cpu-avx512");
  device.kind = autogemm::DeviceKind::kCpu;
  EXPECT_EQ(Origins(LoadTunings(device, {path_, shipped})),
            std::vector<std::string>{"Xeon in built-in xeon.json"});
}

TEST(Tunings, AnotherDevicesShippedFileIsNotParsed) {
  const std::string damaged = FileFor("H100", "sm_90") + "junk";
  const std::array<EmbeddedFile, 1> shipped = {{{"h100.json", damaged}}};
  EXPECT_EQ(LoadTunings(Traits("A100", "sm_80"), {{}, shipped}).problems.size(), 0U);
  EXPECT_EQ(LoadTunings(Traits("H200", "sm_90"), {{}, shipped}).problems.size(), 1U);
}

TEST_F(Database, ADamagedUserFileLeavesTheShippedEntries) {
  platform::WriteFileAtomically(path_, "{ oops");
  const std::string text = FileFor("H100", "sm_90");
  const std::array<EmbeddedFile, 1> shipped = {{{"h100.json", text}}};
  const Tunings tunings = LoadTunings(Traits("H100", "sm_90"), {path_, shipped});
  EXPECT_EQ(tunings.tables.size(), 1U);
  EXPECT_TRUE(test::Mentions(tunings.problems.at(0), path_ + ": the whole file is skipped"));
}

TEST_F(Database, SourcesComeFromTheEnvironment) {
  {
    const ScopedEnv file("CLGEMM_DATABASE", path_);
    const ScopedEnv shipped("CLGEMM_SHIPPED_DATABASE", "0");
    EXPECT_EQ(Sources::FromEnvironment().user_file, path_);
    EXPECT_TRUE(Sources::FromEnvironment().shipped.empty());
  }
  const ScopedEnv unset[] = {{"CLGEMM_DATABASE", std::nullopt},
                             {"CLGEMM_SHIPPED_DATABASE", std::nullopt}};
  const ScopedEnv posix("XDG_DATA_HOME", folder_.Path());
  const ScopedEnv windows("LOCALAPPDATA", folder_.Path());
  EXPECT_EQ(UserDatabasePath(), platform::JoinPath(folder_.Path("clgemm"), "tuning.json"));
  EXPECT_EQ(Sources::FromEnvironment().shipped.size(), ShippedFiles().size());
}

TEST(Table, FindsEntriesGivenInAnyOrder) {
  Entry half = CubeEntry(8, 3);
  half.key.type = DataType::kHalf;
  const Table table("file", {.entries = {CubeEntry(64, 2), half, CubeEntry(8, 1)}});
  EXPECT_EQ(table.Find(CubeEntry(8, 0).key)->seconds, 1);
  EXPECT_EQ(table.Find(half.key)->seconds, 3);
  EXPECT_EQ(table.Find(CubeEntry(9, 0).key), nullptr);
  EXPECT_EQ(table.Rows(DataType::kFloat, MathMode::kFp32).size(), 2U);
  EXPECT_EQ(table.Rows(DataType::kFloat, MathMode::kTf32).size(), 0U);
}

}  // namespace
}  // namespace clgemm::database
