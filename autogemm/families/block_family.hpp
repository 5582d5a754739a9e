// What the CPU families share: C, and k if that pays, is cut into even blocks that keep every core
// busy, and one thread computes each. A family adds its kernel and the cost of a block.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

/// The blocks that a kernel can take.
struct BlockLimits {
  int row_granule = 1;  ///< Blocks start at multiples of these.
  int column_granule = 1;
  std::int64_t max_rows = 0;  ///< Less than a granule if no block fits in local memory.
  std::int64_t max_columns = 0;
};

/// What the product kernel has to do, after splitting k.
struct BlockJob {
  Problem problem;
  Shape block;    ///< The largest.
  int depth = 0;  ///< Of a pass over a block: at most MaxDepth, and even over the block's k.
};

/// The kernel of a job, with its own constants and the numbers that follow BLOCK_PARAMETERS.
struct BlockKernel {
  KernelSpec spec;
  std::vector<std::int64_t> numbers;
};

class BlockFamily : public Family {
 public:
  Tier GetTier() const final { return Tier::kPortable; }
  const ParameterSpace& Space() const final { return space_; }
  Refusal Refuses(const DeviceTraits& device, const Problem& problem,
                  const Config& config) const final;
  double EstimateSeconds(const DeviceTraits& device, const Problem& problem,
                         const Config& config) const final;
  Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                const Config& config) const final;

  /// Of parameters in a Config: those that all share, then the kernel's own.
  enum Index : std::uint8_t { kVectorBytes, kBlockK, kFirstOwn };

 protected:
  /// The space is vector_bytes, block_k, `kernel_parameters`, split_k and blocks_per_core.
  explicit BlockFamily(const ParameterSpace& kernel_parameters);

  /// Bytes are multiplied as floats, so a lane may sum only so many `products` in one pass.
  static Refusal RefusesInexactSums(const Problem& problem, int products);

  /// The most elements of k in one pass.
  int MaxDepth(const DeviceTraits& device, const Problem& problem, const Config& config) const {
    return config[kBlockK] * StepDepth(device, problem);
  }

 private:
  struct Partition;
  Partition BestPartition(const DeviceTraits& device, const Problem& problem, const Config& config,
                          std::int64_t slices) const;
  Shape BlockOfGroups(const DeviceTraits& device, Problem problem, const Config& config,
                      const Partition& partition) const;
  Partition BestSplit(const DeviceTraits& device, const Problem& problem,
                      const Config& config) const;

  /// Elements of k in one of block_k's steps.
  virtual int StepDepth(const DeviceTraits& /*device*/, const Problem& /*problem*/) const {
    return 1;
  }
  /// Vector registers that the inner loop needs.
  virtual int Registers(const Problem& problem, const Config& config) const = 0;
  virtual Refusal KernelRefuses(const Problem& problem, const Config& config) const = 0;
  /// `depth` is that of a pass.
  virtual BlockLimits GetLimits(const DeviceTraits& device, const Problem& problem,
                                const Config& config, int depth) const = 0;
  virtual double BlockCycles(const DeviceTraits& device, const Problem& problem,
                             const Config& config, const Shape& block, int depth) const = 0;
  virtual BlockKernel MakeKernel(const DeviceTraits& device, const BlockJob& job,
                                 const Config& config) const = 0;

  ParameterSpace space_;
};

}  // namespace clgemm::autogemm
