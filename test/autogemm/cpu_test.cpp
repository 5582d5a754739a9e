// How the CPU families share out a problem, and that their blocks fit in local memory.
#include <gtest/gtest.h>

#include <algorithm>

#include "autogemm/families/packed/geometry.hpp"
#include "autogemm/families/streamed/geometry.hpp"
#include "autogemm/parts/call.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::autogemm {
namespace {

using test::Dense;

// What a product kernel makes of BLOCK_PARAMETERS.
struct Blocks {
  Blocks(const Problem& problem, const Plan& plan) : kernel(plan.launches.front().kernel) {
    const std::vector<Argument>& arguments = plan.launches.front().arguments;
    const std::size_t first = PackedArguments(problem, {}).size() - 3;
    const auto largest = [&](std::int64_t extent, const char* granule, std::size_t argument) {
      const std::int64_t granules = CeilDiv(extent, kernel.Get(granule));
      return std::min(CeilDiv(granules, arguments[first + argument].value) * kernel.Get(granule),
                      extent);
    };
    shape = {largest(problem.shape.m, "ROW_GRANULE", 0),
             largest(problem.shape.n, "COLUMN_GRANULE", 1),
             largest(problem.shape.k, "K_GRANULE", 2)};
    depth = arguments[first + 3].value;
    for (std::size_t i = first + 4; i < arguments.size(); ++i) own.push_back(arguments[i].value);
  }

  KernelSpec kernel;
  Shape shape;
  std::int64_t depth = 0;
  std::vector<std::int64_t> own;
};

DeviceTraits CpuWithCores(int cores) {
  DeviceTraits device = test::Cpu(16);
  device.compute_units = cores;
  return device;
}

Plan DefaultPlan(const DeviceTraits& device, const Problem& problem) {
  return RankedSeeds(device, problem).front().MakePlan(device, problem);
}

template <typename Check>
void ForSampledBlocks(std::string_view family, Check check) {
  test::Sampler sampler(7);
  int checked = 0;
  for (int attempt = 0; attempt < 600; ++attempt) {
    DeviceTraits device = test::Cpu(4 << sampler.Below(3));
    device.compute_units = 1 + static_cast<int>(sampler.Below(24));
    device.local_memory_bytes = std::int64_t{16384} << sampler.Below(8);
    device.has_cpu_dot_product = attempt % 2 == 0;
    const Problem problem = sampler.Problem(device);
    const std::optional<Variant> variant = sampler.Variant(*FindFamily(family), device, problem);
    if (!variant) continue;
    SCOPED_TRACE(test::Describe(device, problem, *variant));
    check(problem, variant->config, Blocks(problem, variant->MakePlan(device, problem)));
    ++checked;
  }
  EXPECT_GT(checked, 100);
}

TEST(CpuFamilies, PackedRegionsFitInLocalMemory) {
  ForSampledBlocks(
      "packed", [](const Problem& problem, const Config& config, const Blocks& blocks) {
        const PackedGeometry geometry(problem, config, blocks.kernel.Get("BYTE_DOTS") == 1 ? 4 : 1);
        const int depth = static_cast<int>(blocks.depth);
        const std::int64_t row_vectors =
            CeilDiv(blocks.shape.m, geometry.TileRows()) * geometry.tile_vectors;
        const std::int64_t b_start = blocks.own[1];
        const std::int64_t kept_start = blocks.own[2];
        const bool keeps_sums = SizeOf(problem.c.type) < 4 && blocks.depth < problem.shape.k &&
                                blocks.shape.k == problem.shape.k;
        const std::int64_t b_elements = geometry.pack_b ? blocks.own[0] * geometry.Steps(depth) : 0;
        const std::int64_t kept =
            keeps_sums ? row_vectors * RoundUp(blocks.shape.n, geometry.tile_columns) : 0;
        EXPECT_LE(row_vectors * geometry.StepsOfA(depth), b_start);
        EXPECT_LE(b_start + CeilDiv(b_elements, geometry.vector_elements), kept_start);
        EXPECT_LE(kept_start + kept, blocks.kernel.Get("LOCAL_VECTORS"));
      });
}

TEST(CpuFamilies, StreamedRegionsFitInLocalMemory) {
  ForSampledBlocks(
      "streamed", [](const Problem& problem, const Config& config, const Blocks& blocks) {
        const StreamedGeometry geometry(problem, config);
        const std::int64_t narrow_lines =
            RoundUp(blocks.shape.Outer(geometry.narrow), geometry.tile_narrow);
        const std::int64_t totals_ld = blocks.own[0];
        const std::int64_t narrow_start = blocks.own[1];
        const std::int64_t narrow_ld = blocks.own[2];
        EXPECT_LE(RoundUp(blocks.shape.Outer(geometry.wide), geometry.TileLines()), totals_ld);
        EXPECT_LE(narrow_lines * totals_ld, narrow_start * geometry.vector_elements);
        EXPECT_LE(blocks.depth, narrow_ld * geometry.vector_elements);
        EXPECT_LE(narrow_start + narrow_lines * narrow_ld, blocks.kernel.Get("LOCAL_VECTORS"));
      });
}

TEST(CpuFamilies, LargeProblemsFillEveryCoreInOneLaunch) {
  for (const int cores : {2, 6, 16, 24}) {
    for (const Shape& shape :
         {Shape{1024, 1024, 1024}, Shape{2001, 3003, 500}, Shape{4096, 1, 4096}}) {
      const Plan plan = DefaultPlan(CpuWithCores(cores), Dense(DataType::kFloat, "TN", shape));
      ASSERT_EQ(plan.launches.size(), 1U) << cores << " cores, m " << shape.m;
      EXPECT_EQ(plan.scratch_bytes, 0);
      const std::int64_t groups = plan.launches.front().work_items;
      EXPECT_GE(10 * groups, 9 * RoundUp(groups, cores)) << cores << " cores, m " << shape.m;
    }
  }
}

TEST(CpuFamilies, DeepProblemsSplitKOnlyIfThereIsScratch) {
  Problem problem = Dense(DataType::kFloat, "TN", {32, 32, 100000});
  const Plan split = DefaultPlan(CpuWithCores(16), problem);
  ASSERT_EQ(split.launches.size(), 2U);
  EXPECT_EQ(split.launches.front().work_items, 16);
  problem.scratch_limit = 0;
  EXPECT_EQ(DefaultPlan(CpuWithCores(16), problem).scratch_bytes, 0);
}

TEST(CpuFamilies, VectorsAreStreamedAndSquaresPacked) {
  for (const int lanes : {4, 8, 16}) {
    for (const char* transposes : {"NN", "NT", "TN", "TT"}) {
      const auto family = [&](const Shape& shape) {
        return RankedSeeds(test::Cpu(lanes), Dense(DataType::kFloat, transposes, shape))
            .front()
            .family->Name();
      };
      EXPECT_EQ(family({4096, 1, 4096}), "streamed") << lanes << transposes;
      EXPECT_EQ(family({2, 4096, 4096}), "streamed") << lanes << transposes;
      EXPECT_EQ(family({512, 512, 512}), "packed") << lanes << transposes;
    }
  }
}

TEST(CpuFamilies, RefuseWhatWouldComputeWrongSums) {
  const Problem bytes = Dense(DataType::kInt8, "NN", {64, 64, 4096});
  EXPECT_FALSE(ParseVariant("packed block_k=1024").Refuses(test::Cpu(8), bytes));
  EXPECT_TRUE(ParseVariant("packed block_k=2048").Refuses(test::Cpu(8), bytes));
  EXPECT_TRUE(ParseVariant("streamed block_k=2048").Refuses(test::Cpu(8), bytes));

  DeviceTraits mesa = test::Cpu(4);
  mesa.loop_limit = 65535;
  EXPECT_TRUE(ParseVariant("packed").Refuses(mesa, bytes));
  EXPECT_TRUE(ParseVariant("streamed").Refuses(mesa, bytes));
}

}  // namespace
}  // namespace clgemm::autogemm
