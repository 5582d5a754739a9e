// The canonical form of batches that share an input, and of groups.
#include "library/runtime/validate/request.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "autogemm/parts/schedule/groups.hpp"
#include "library/testbed/random.hpp"

namespace clgemm::runtime {
namespace {

autogemm::Problem CanonicalForm(const Call& call, const Options& options = {}) {
  return MakeRequest(call, options, MathMode::kFp32).problem;
}

// `rows` x 768 times 768 x 2304, row-major.
Call LinearLayer(std::size_t items, std::size_t rows) {
  return {.layout = Layout::kRowMajor,
          .m = rows,
          .n = 2304,
          .k = 768,
          .a = {.ld = 768, .stride = rows * 768},
          .b = {.ld = 2304},
          .c = {.ld = 2304, .stride = rows * 2304},
          .batch_count = items};
}

TEST(SharedInput, MakesTheProblemOfTheReshapedCall) {
  const Options options{.epilogue = {.bias = Bias::kPerColumn}};
  EXPECT_TRUE(CanonicalForm(LinearLayer(64, 1), options) ==
              CanonicalForm(LinearLayer(1, 64), options));
  EXPECT_TRUE(CanonicalForm(LinearLayer(8, 5), options) ==
              CanonicalForm(LinearLayer(1, 40), options));

  // The last row of each of 64 sequences.
  Call last_rows = LinearLayer(64, 1);
  Call reshaped = LinearLayer(1, 64);
  last_rows.a.stride = reshaped.a.ld = std::size_t{100} * 768;
  EXPECT_TRUE(CanonicalForm(last_rows) == CanonicalForm(reshaped));
}

TEST(SharedInput, LeavesABatchThatIsNotOneMatrix) {
  Call gaps = LinearLayer(8, 5);
  gaps.c.stride += 4;
  EXPECT_EQ(CanonicalForm(gaps).shape.batch, 8);
  EXPECT_EQ(CanonicalForm(LinearLayer(8, 5), {.epilogue = {.bias = Bias::kPerRow}}).shape.batch, 8);
}

// Each call deals some 4096 rows to 64 groups anew, with a gap after each.
// Row-major floats times the transposes of Q4_0 weights, each of which is one block.
Call GroupsOfBlocks(const std::vector<Group>& groups) {
  return {.layout = Layout::kRowMajor,
          .transpose_b = Transpose::kYes,
          .a = {.ld = 32},
          .b = {.ld = 18},
          .c = {.ld = 1},
          .batch_count = groups.size(),
          .b_type = DataType::kQ4_0,
          .groups = groups.data()};
}

TEST(ListedGroups, RunAsCountedOnesOnlyIfEveryBlockStartsAtAnEvenByte) {
  std::vector<Group> groups = {{3, 1, 32}, {}, {2, 1, 32, 96, 36, 3}};
  EXPECT_EQ(CanonicalForm(GroupsOfBlocks(groups)).a.stride, 18);
  groups[2].b_offset = 18;
  EXPECT_EQ(CanonicalForm(GroupsOfBlocks(groups)).grouping, autogemm::Grouping::kListed);
}

TEST(BlocksThatAreNotRead, NeedNoKernelOfTheirOwn) {
  const std::vector<Group> groups = {{.m = 3, .n = 1, .k = 32, .alpha = 0.0}};
  Call call = GroupsOfBlocks(groups);
  EXPECT_EQ(CanonicalForm(call).a.type, DataType::kFloat);

  // BLAS asks for a leading dimension of at least 1 where k is 0.
  call.groups = nullptr;
  call.m = call.n = call.b.ld = 1;
  EXPECT_EQ(CanonicalForm(call).a.type, DataType::kFloat);
}

TEST(ListedGroups, OfVaryingSizesShareAFewProblemsWhoseLaunchesReachEveryTile) {
  constexpr std::int64_t kTile = 64;
  testbed::Random random(2);
  std::vector<autogemm::Problem> problems;
  for (int round = 0; round < 50; ++round) {
    std::vector<Group> groups(64, Group{.n = 2304, .k = 768});
    for (std::size_t row = random.Between(0, 200); row < 4096; ++row)
      ++groups[random.LogUniform(1, 64) - 1].m;
    std::int64_t tiles = 0;
    for (std::size_t row = 0; Group & group : groups) {
      group.a_offset = row * 768;
      group.c_offset = row * 2304;
      row += group.m + 1;
      tiles += (static_cast<std::int64_t>(group.m) + kTile - 1) / kTile * (2304 / kTile);
    }
    Call call = LinearLayer(groups.size(), 0);
    call.groups = groups.data();
    const autogemm::Problem problem = CanonicalForm(call);
    EXPECT_GE(MostTilesOfGroups(problem, kTile, kTile), tiles);
    EXPECT_LE(MostTilesOfGroups(problem, kTile, kTile), 2 * tiles);
    if (std::ranges::count(problems, problem) == 0) problems.push_back(problem);
  }
  EXPECT_LE(problems.size(), 4U);
}

}  // namespace
}  // namespace clgemm::runtime
