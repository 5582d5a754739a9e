// The three kernels that the routines need beside products. Each takes its operation and its views
// at run time, so one build serves a type. All are plain OpenCL C 1.1 and take no options.
#pragma once

#include <cstdint>

#include "autogemm/model/device_traits.hpp"
#include "autogemm/model/plan.hpp"
#include "autogemm/routines/view.hpp"

namespace clgemm::autogemm {

enum class Elementwise {
  kAdd,       ///< C = alpha * A + beta * C
  kMultiply,  ///< C = alpha * A * B + beta * C
  kSwap,      ///< Exchanges A and C.
};

/// The last two give an index, as a cl_uint.
enum class Reduction { kDot, kNorm, kAbsoluteSum, kLargest, kSmallest };

enum class Triangular { kMultiply, kSolve };

/// Makes plans whose views A, B and C lie in the slots of those names. Each function throws
/// std::length_error if the driver would cut the kernel's loops short.
class RoutineKernels {
 public:
  /// `device` outlives this.
  RoutineKernels(const DeviceTraits& device, DataType type);

  /// The same with work-groups of one work-item, which no driver refuses.
  RoutineKernels Cautious() const;
  int GroupSize() const { return group_size_; }
  DataType Type() const { return type_; }
  bool LimitsLoops() const { return device_->loop_limit > 0; }

  /// Beta 0 never reads C. If C is a triangle, the other is left alone. C should run down its
  /// columns in memory.
  Plan PlanElementwise(Elementwise operation, const View& a, const View& b, const View& c) const;

  /// Reduces the vector A, or A and B, to the value at C's offset. The result has the same bits
  /// with and without scratch.
  Plan PlanReduction(Reduction reduction, const View& a, const View& b, const View& c,
                     std::int64_t first_index, bool with_scratch) const;

  /// The most rows that PlanTriangular takes.
  int LargestTriangle() const;

  /// C = alpha * A * C, or the same with the inverse of the triangle A.
  Plan PlanTriangular(Triangular operation, View a, View c) const;

 private:
  Launch LaunchOf(const KernelTemplate& source, std::int64_t groups, std::int64_t iterations) const;
  int TriangularWidth() const;

  const DeviceTraits* device_;
  DataType type_;
  int group_size_;
};

}  // namespace clgemm::autogemm
