// The search space of one device: which variants are legal, which lie next to each other, and which
// kernels they need. It measures nothing.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "library/database/entry.hpp"
#include "library/testbed/random.hpp"

namespace clgemm::tuner {

/// What a variant does for a problem.
struct Work {
  std::vector<autogemm::KernelSpec> kernels;  ///< Without repeats.
  std::uint64_t signature = 0;                ///< Equal if all launches and arguments are.
};

/// About half, with the same alignment and so the same kernels. Small extents stay as they are.
std::int64_t Halved(std::int64_t extent);

class Space {
 public:
  Space(autogemm::DeviceTraits device, std::int64_t scratch_limit)
      : device_(std::move(device)), scratch_limit_(scratch_limit) {}

  const autogemm::DeviceTraits& Device() const { return device_; }
  bool OnCpu() const { return device_.kind == autogemm::DeviceKind::kCpu; }
  autogemm::Problem ProblemOf(const database::EntryKey& key) const;

  /// Empty if the variant cannot run the problem.
  std::optional<Work> WorkOf(const autogemm::Problem& problem,
                             const autogemm::Variant& variant) const;
  /// Whether the variant runs `other` with no kernel but those that it needs for `problem`.
  bool SharesKernels(const autogemm::Problem& problem, const autogemm::Problem& other,
                     const autogemm::Variant& variant) const;

  /// Ever smaller problems that need no other kernels, the smallest first.
  std::vector<database::EntryKey> SmallerProblems(const database::EntryKey& key,
                                                  const autogemm::Variant& variant) const;

  // The variant of each of the following can run the problem.

  /// The variant with its free parameters, those that change arguments rather than kernels, at
  /// their defaults. Variants of one core are mostly the same programs.
  autogemm::Variant CoreOf(const autogemm::Problem& problem, const autogemm::Variant& variant);

  /// Every value of each free parameter, one step of each other parameter, and the steps of two
  /// parameters together that the family's model likes best. All are legal.
  std::vector<autogemm::Variant> Neighbours(const autogemm::Problem& problem,
                                            const autogemm::Variant& variant);

  /// A legal variant some random steps away, for a restart.
  autogemm::Variant RandomWalk(const autogemm::Problem& problem, autogemm::Variant variant,
                               testbed::Random& random) const;

 private:
  const std::vector<bool>& FreeParameters(const autogemm::Problem& problem,
                                          const autogemm::Variant& variant);
  bool KeepsKernels(const autogemm::Problem& problem, autogemm::Variant variant,
                    std::size_t parameter) const;
  std::vector<autogemm::Variant> DoubleSteps(const autogemm::Problem& problem,
                                             const autogemm::Variant& variant,
                                             const std::vector<std::size_t>& parameters) const;

  autogemm::DeviceTraits device_;
  std::int64_t scratch_limit_;
  std::map<const autogemm::Family*, std::vector<bool>> free_parameters_;
};

}  // namespace clgemm::tuner
