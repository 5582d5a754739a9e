// The problems and variants of one device: which are alike, and which kernels they need. It
// measures nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "library/database/tunings.hpp"
#include "library/tuner/shapes/row.hpp"

namespace clgemm::tuner {

/// A problem to tune for, and the variants from which its search starts.
struct Target {
  database::EntryKey key{};
  double weight = 1;    ///< What a gain of one percent is worth here. A workload's add up to 1.
  bool listed = false;  ///< From the user's list, and not from the built-in workload.

  // The winner has to be at least as fast as both of these.
  autogemm::Variant untuned{};  ///< What Gemm runs without a database.
  autogemm::Variant current{};  ///< What Gemm runs now.

  std::vector<autogemm::Variant> seeds{};  ///< The families' suggestions.
  std::vector<autogemm::Variant> hints{};  ///< Earlier winners of similar problems.
  CallDetails details{};                   ///< Of the calls that are timed.
};

/// How unlike the best variants of two problems are likely to be, in doublings of m or n. Infinite
/// for types that share no kernels' shapes.
double Distance(const database::EntryKey& one, const database::EntryKey& other);

/// About half, with the same alignment and so the same kernels. Small extents stay as they are.
std::int64_t Halved(std::int64_t extent);

/// If an input is in blocks: the key with that input's transpose, and with k rounded up, to suit
/// them.
database::EntryKey WithWholeBlocks(database::EntryKey key);

testbed::Product ProductOf(const database::EntryKey& key, const CallDetails& details);

/// What a variant does for a problem.
struct Work {
  std::vector<autogemm::KernelSpec> kernels;  ///< Without repeats.
  std::uint64_t signature = 0;                ///< Equal if all launches and arguments are.
};

class Space {
 public:
  Space(autogemm::DeviceTraits device, std::int64_t scratch_limit)
      : device_(std::move(device)), scratch_limit_(scratch_limit) {}
  /// With the scratch limit that Gemm takes from the environment.
  explicit Space(const autogemm::DeviceTraits& device);

  const autogemm::DeviceTraits& Device() const { return device_; }
  bool OnCpu() const { return device_.kind == autogemm::DeviceKind::kCpu; }
  /// What Gemm makes of the call. Throws std::invalid_argument if Gemm would refuse it.
  autogemm::Problem ProblemOf(const testbed::Product& product) const;
  autogemm::Problem ProblemOf(const database::EntryKey& key,
                              const CallDetails& details = {}) const {
    return ProblemOf(ProductOf(key, details));
  }

  /// What Gemm runs without a database.
  autogemm::Variant Untuned(const autogemm::Problem& problem) const;
  /// Empty if the variant cannot run the problem.
  std::optional<Work> WorkOf(const autogemm::Problem& problem,
                             const autogemm::Variant& variant) const;
  /// Whether the variant runs `other` with no kernel but those that it needs for `problem`.
  bool SharesKernels(const autogemm::Problem& problem, const autogemm::Problem& other,
                     const autogemm::Variant& variant) const;
  /// Ever smaller problems that need no other kernels, the smallest first.
  std::vector<database::EntryKey> SmallerProblems(const database::EntryKey& key,
                                                  const CallDetails& details,
                                                  const autogemm::Variant& variant) const;

 private:
  autogemm::DeviceTraits device_;
  std::int64_t scratch_limit_;
  // Selection keeps what it has learnt of the device in here.
  database::Tunings no_tunings_;
};

}  // namespace clgemm::tuner
