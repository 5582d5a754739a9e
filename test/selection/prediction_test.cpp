// Which entry a problem gets, with a family whose times can be worked out by hand.
#include <gtest/gtest.h>

#include "library/select/selection.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/text.hpp"

namespace clgemm::select {
namespace {

using autogemm::Config;
using autogemm::DeviceTraits;
using autogemm::Problem;
using autogemm::Shape;
using database::Entry;

// Square tiles of config[0], which cost the same whether full or not. With config[1], A's columns
// must be aligned. They are so fast that no real family competes.
class SquareTiles final : public autogemm::Family {
 public:
  std::string_view Name() const override { return "square"; }
  autogemm::Tier GetTier() const override { return autogemm::Tier::kPortable; }
  const autogemm::ParameterSpace& Space() const override { return space_; }
  autogemm::Refusal Refuses(const DeviceTraits& /*device*/, const Problem& problem,
                            const Config& config) const override {
    if (config[1] != 0 && problem.a.ld % 4 != 0) return "A is not aligned";
    return std::nullopt;
  }
  std::vector<Config> Seeds(const DeviceTraits& /*device*/,
                            const Problem& /*problem*/) const override {
    return {};
  }
  double EstimateSeconds(const DeviceTraits& /*device*/, const Problem& problem,
                         const Config& config) const override {
    const Shape& shape = problem.shape;
    return 1e-15 * static_cast<double>(autogemm::RoundUp(shape.m, config[0]) *
                                       autogemm::RoundUp(shape.n, config[0]) * shape.k);
  }
  Shape Footprint(const Problem& /*problem*/, const Config& config) const override {
    return {config[0], config[0], 1};
  }
  autogemm::Plan MakePlan(const DeviceTraits& /*device*/, const Problem& /*problem*/,
                          const Config& /*config*/) const override {
    return {};
  }

 private:
  autogemm::ParameterSpace space_ = {{"tile", {16, 32, 128}, 32, ""}, {"aligned", {0, 1}, 0, ""}};
};

const SquareTiles kSquareTiles;

// Measured at `slowness` times the estimate.
Entry Tuned(std::int64_t size, int tile, double slowness = 1, bool needs_alignment = false) {
  Entry entry{{.shape = {size, size, size}}, {&kSquareTiles, {tile, needs_alignment ? 1 : 0}}};
  entry.seconds = slowness * entry.variant.EstimateSeconds({}, database::ProblemOf(entry.key));
  return entry;
}

Problem Cube(std::int64_t size) { return database::ProblemOf({.shape = {size, size, size}}); }

database::Tunings Tables(const std::vector<std::vector<Entry>>& tables) {
  database::Tunings tunings;
  for (const std::vector<Entry>& entries : tables) {
    tunings.tables.emplace_back("file " + std::to_string(tunings.tables.size() + 1),
                                database::DeviceEntries{.entries = entries});
  }
  return tunings;
}

// The size of the entry that decides; 0 if none does.
std::int64_t Chosen(const Problem& problem, const std::vector<std::vector<Entry>>& tables) {
  const database::Tunings tunings = Tables(tables);
  const Choice choice = BestVariant({}, problem, tunings);
  return choice.entry == nullptr ? 0 : choice.entry->key.shape.m;
}

TEST(Selection, TakesTheExactEntryOfTheMostTrustedTable) {
  const database::Tunings tunings =
      Tables({{Tuned(128, 128, 0.1)}, {Tuned(256, 16, 9), Tuned(384, 128)}, {Tuned(256, 32)}});
  const Choice choice = BestVariant({}, Cube(256), tunings);
  EXPECT_EQ(ToString(choice.variant), "square tile=16 aligned=0");
  EXPECT_EQ(choice.reason, "tuned for float fp32 NN 256x256x256 in file 2");
}

TEST(Selection, SaysWhenAnEntryIsBorrowedFromAnotherDevice) {
  DeviceTraits h200;
  h200.name = "H200";
  h200.architecture = "sm_90";
  const database::Tunings tunings{.tables = {{"file", {{"H100", "sm_90"}, {Tuned(256, 32)}}}}};
  EXPECT_TRUE(test::Mentions(BestVariant(h200, Cube(256), tunings).reason, "on H100 (also sm_90)"));
}

TEST(Selection, CorrectsTheNearestEntryForTileWaste) {
  const std::vector<Entry> entries = {Tuned(128, 128), Tuned(64, 16, 1.5)};
  EXPECT_EQ(Chosen(Cube(124), {entries}), 128);
  EXPECT_EQ(Chosen(Cube(132), {entries}), 64);  // Four large tiles, three of them nearly empty.
}

TEST(Selection, TakesADefaultWhereEveryNeighboursTilesFitBadly) {
  const DeviceTraits device = test::NvidiaGpu(90);
  const Entry entry{{.shape = {128, 6000, 3000}},
                    autogemm::ParseVariant("tiled tile_m=128 thread_m=8 thread_n=8 split_k=4"),
                    1e-4};
  const database::Tunings tunings = Tables({{entry}});
  const auto rung_for = [&](std::int64_t m) {
    return BestVariant(device, database::ProblemOf({.shape = {m, 6000, 3000}}), tunings);
  };
  const autogemm::Variant close = rung_for(124).variant;
  EXPECT_EQ(close.family->DesignOf(close.config),
            entry.variant.family->DesignOf(entry.variant.config));
  EXPECT_TRUE(test::Mentions(rung_for(44).reason, "the default with the lowest estimate"));
}

TEST(Selection, OnACpuTakesOnlyNearEntriesOfTheSameTransposes) {
  const database::Tunings tunings = Tables({{Tuned(256, 32)}});
  const auto uses_entry = [&](const DeviceTraits& device, const Problem& problem) {
    return BestVariant(device, problem, tunings).entry != nullptr;
  };
  const Problem turned = test::Dense(DataType::kFloat, "NT", {288, 288, 288});
  EXPECT_TRUE(uses_entry(test::Cpu(16), Cube(288)));
  EXPECT_FALSE(uses_entry(test::Cpu(16), Cube(1024)));
  EXPECT_FALSE(uses_entry(test::Cpu(16), turned));
  EXPECT_TRUE(uses_entry(test::AmdGpu(), Cube(1024)));
  EXPECT_TRUE(uses_entry(test::AmdGpu(), turned));
}

TEST(Selection, BelievesMeasuredTimesOverEstimates) {
  EXPECT_EQ(Chosen(Cube(384), {{Tuned(256, 32, 1), Tuned(512, 128, 2)}}), 256);
  EXPECT_EQ(Chosen(Cube(384), {{Tuned(256, 32, 2), Tuned(512, 128, 1)}}), 512);
}

TEST(Selection, PrefersTheNearerOfTwoThatPredictTheSame) {
  const std::vector<Entry> entries = {Tuned(256, 32), Tuned(1024, 128)};
  EXPECT_EQ(Chosen(Cube(384), {entries}), 256);
  EXPECT_EQ(Chosen(Cube(896), {entries}), 1024);
}

TEST(Selection, PassesOverAnEntryThatCannotRunTheProblem) {
  Problem unaligned = Cube(256);
  unaligned.a.ld = 257;
  EXPECT_EQ(Chosen(unaligned, {{Tuned(256, 128, 0.1, true), Tuned(128, 32)}}), 128);
}

TEST(Selection, PrefersEntriesOfTheSameAlignmentAndTransposes) {
  EXPECT_EQ(Chosen(Cube(255), {{Tuned(256, 32), Tuned(223, 32)}}), 223);
  Entry transposed = Tuned(256, 32);
  transposed.key.transpose_a = Transpose::kYes;
  EXPECT_EQ(Chosen(Cube(256), {{transposed, Tuned(224, 32)}}), 224);
  EXPECT_EQ(Chosen(Cube(256), {{transposed}}), 256);
}

TEST(Selection, IgnoresEntriesThatAreFarOffOrOfAnotherType) {
  EXPECT_EQ(Chosen(Cube(16), {{Tuned(8192, 128)}}), 0);
  Entry half = Tuned(256, 32);
  half.key.type = DataType::kHalf;
  EXPECT_EQ(Chosen(Cube(256), {{half}}), 0);
}

TEST(Selection, NeverTakesALessAccurateModeThanWasAskedFor) {
  Entry tf32 = Tuned(256, 32, 0.1);
  tf32.key.mode = MathMode::kTf32;
  Problem problem = Cube(256);
  EXPECT_EQ(Chosen(problem, {{tf32, Tuned(128, 32)}}), 128);
  problem.mode = MathMode::kSplit;
  EXPECT_EQ(Chosen(problem, {{tf32, Tuned(128, 32)}}), 128);
}

TEST(Selection, NeverComparesTheTimesOfTwoTables) {
  EXPECT_EQ(Chosen(Cube(384), {{Tuned(320, 32, 50)}, {Tuned(448, 32)}}), 320);
  EXPECT_EQ(Chosen(Cube(384), {{Tuned(64, 32)}, {Tuned(448, 32, 50)}}), 448);
}

}  // namespace
}  // namespace clgemm::select
