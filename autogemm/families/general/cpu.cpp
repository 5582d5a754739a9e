#include <fmt/core.h>

#include <algorithm>

#include "autogemm/families/general/general.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kCpuKernel{"gemm_general_cpu", "families/general/cpu.cl"};

enum GeneralCpuParameter : std::size_t { kVectorBytes, kTile };

// A tile is whole register tiles: two of the widest vectors, and six columns.
constexpr int kRowGranule = 32;
constexpr int kColumnGranule = 6;

// The sums, and the copies of A and B, with the pitches of cpu.cl.
std::int64_t TileBytes(const Problem& problem, const Config& config, const Shape& tile) {
  const auto pitch = [&](std::int64_t elements) {
    return RoundUp(elements * SumBytes(problem), config[kVectorBytes]) + 2 * config[kVectorBytes];
  };
  return pitch(tile.m) * (tile.n + tile.k) +
         std::max(pitch(tile.k) * tile.n, pitch(tile.n) * tile.k);
}

// The least that cuts an extent into as few pieces as `largest` does.
std::int64_t EvenShare(std::int64_t extent, std::int64_t largest, int granule) {
  return RoundUp(CeilDiv(extent, CeilDiv(extent, largest)), granule);
}

class GeneralCpu final : public GeneralFamily {
 public:
  std::string_view Name() const override { return "general_cpu"; }
  Tier GetTier() const override { return Tier::kPortable; }

  const ParameterSpace& Space() const override {
    static const ParameterSpace space = {
        {"vector_bytes", {16, 32, 64}, 16, "width of a vector"},
        {"tile", {32, 64, 128, 192}, 64, "most rows of C for a work-item"}};
    return space;
  }

  std::vector<Config> Choices(const DeviceTraits& device,
                              const Problem& /*problem*/) const override {
    if (device.kind != DeviceKind::kCpu) return {};
    const int bytes = NativeVectorBytes(device);
    return {{bytes, 192}, {bytes, 128}, {bytes, 64}, {bytes, 32}};
  }

  // A step is so short that int8's products, which are summed as floats, stay exact.
  Shape Footprint(const Problem& /*problem*/, const Config& config) const override {
    const int rows = config[kTile];
    return {rows, RoundUp(rows * 3 / 4, kColumnGranule), rows / 2};
  }

 private:
  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    // A whole tile is one work-item's, and a small proof would not show the wrong results.
    if (device.loop_limit > 0) return "the driver silently ends long loops";
    if (TileBytes(problem, config, Footprint(problem, config)) > LocalBytes(device)) {
      return fmt::format("the tile does not fit in {} bytes of local memory",
                         device.local_memory_bytes);
    }
    return std::nullopt;
  }

  Grid GetGrid(const DeviceTraits& /*device*/, const Problem& problem,
               const Config& config) const override {
    const Shape largest = Footprint(problem, config);
    const int lanes = config[kVectorBytes] / (NeedsFp64(problem.InputType()) ? 8 : 4);
    return {.tile = {EvenShare(problem.shape.m, largest.m, kRowGranule),
                     EvenShare(problem.shape.n, largest.n, kColumnGranule), largest.k},
            .least_slice = 256,
            .flops_per_cycle = 2.5 * lanes};
  }

  KernelSpec GetKernel(const DeviceTraits& /*device*/, const Problem& problem,
                       const Config& config) const override {
    const int bytes = config[kVectorBytes];
    KernelSpec kernel{&kCpuKernel, TypeConstants(problem.InputType(), problem.c.type)};
    kernel.constants.insert(
        kernel.constants.end(),
        {{"LANES", bytes / (NeedsFp64(problem.InputType()) ? 8 : 4)},
         {"LOCAL_VECTORS",
          static_cast<int>(TileBytes(problem, config, Footprint(problem, config)) / bytes)}});
    return kernel;
  }
};

}  // namespace

const Family& GeneralCpuFamily() {
  static const GeneralCpu& family = *new GeneralCpu;
  return family;
}

}  // namespace clgemm::autogemm
