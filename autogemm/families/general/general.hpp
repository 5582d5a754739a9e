// Kernels that need one build for a pair of types, because they take a call's transposes,
// alignment, batch and epilogue at run time; extended problems have a second. They run while tuned
// kernels are being built.
#pragma once

#include "autogemm/families/family.hpp"

namespace clgemm::autogemm {

inline int SumBytes(const Problem& problem) { return SizeOf(AccumulatorOf(problem.InputType())); }

/// Plans one launch, or two of the same kernel if k is split. It has no seeds and no conservative
/// configuration, so neither selection nor the ladder nor the tuner ever arrives at it.
class GeneralFamily : public Family {
 public:
  const GeneralFamily* AsGeneral() const final { return this; }

  /// Its configurations for this kind of device and the problem's types, the fastest first. Some
  /// may be refused.
  virtual std::vector<Config> Choices(const DeviceTraits& device, const Problem& problem) const = 0;

  /// Small problems of the same types that together take every path through the kernel.
  std::vector<Problem> ProofProblems(const Problem& problem, const Config& config) const;

  std::vector<Config> Seeds(const DeviceTraits& /*device*/,
                            const Problem& /*problem*/) const final {
    return {};
  }
  Refusal Refuses(const DeviceTraits& device, const Problem& problem,
                  const Config& config) const final;
  double EstimateSeconds(const DeviceTraits& device, const Problem& problem,
                         const Config& config) const final;
  Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                const Config& config) const final;

 protected:
  /// How C is dealt out: each work-group gets one tile of it, and one slice of k.
  struct Grid {
    Shape tile;  ///< Its k is one step of the main loop; a slice is a whole number of those.
    int group_size = 1;
    int groups_per_unit = 1;  ///< That keep a compute unit busy.
    int least_slice = 1;      ///< A shallower slice of k would not repay adding the slices up.
    std::int64_t elements_per_adder = 0;  ///< For a work-group that adds up slices; 0 is a tile.
    double flops_per_cycle = 1;           ///< Of a compute unit, roughly.
  };

 private:
  std::int64_t Slices(const DeviceTraits& device, const Problem& problem,
                      const Config& config) const;

  virtual Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                                const Config& config) const = 0;
  virtual Grid GetGrid(const DeviceTraits& device, const Problem& problem,
                       const Config& config) const = 0;
  /// Must depend on nothing of the problem but its types.
  virtual KernelSpec GetKernel(const DeviceTraits& device, const Problem& problem,
                               const Config& config) const = 0;
};

}  // namespace clgemm::autogemm
