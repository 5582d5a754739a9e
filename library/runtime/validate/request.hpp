// Validates a call's numbers and turns it into canonical form, once. Asks the driver nothing.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "autogemm/model/problem.hpp"
#include "clgemm/call.hpp"
#include "clgemm/error.hpp"
#include "library/runtime/validate/scalar.hpp"

namespace clgemm::runtime {

/// One of the caller's matrices, as errors name it.
struct MatrixRole {
  const char* name;
  const char* ld_name;
  Status invalid;
  Status bad_ld;
  Status too_small;
};

inline constexpr MatrixRole kRoleA{"A", "lda", kInvalidMatrixA, kInvalidLeadingDimensionA,
                                   kBufferTooSmallA};
inline constexpr MatrixRole kRoleB{"B", "ldb", kInvalidMatrixB, kInvalidLeadingDimensionB,
                                   kBufferTooSmallB};
inline constexpr MatrixRole kRoleC{"C", "ldc", kInvalidMatrixC, kInvalidLeadingDimensionC,
                                   kBufferTooSmallC};
inline constexpr MatrixRole kRoleD{"D", "ldd", kInvalidMatrixC, kInvalidLeadingDimensionC,
                                   kBufferTooSmallC};

/// What a call asks of one of its buffers.
struct BufferUse {
  const MatrixRole* role = nullptr;
  cl_mem buffer = nullptr;
  std::int64_t elements = 0;  ///< The fewest that it may hold; 0 if it is not touched.
  /// Where the problem's offset counts from. The problem keeps only what decides the alignment, so
  /// a call that moves through a buffer stays the same problem and finds its plans ready.
  std::int64_t origin = 0;
  Svm svm{};
};

inline constexpr std::size_t kPlainSlots = 3;  ///< A, B and C.

struct Request {
  /// Complete but for what depends on buffers and settings: alignments and the scratch limit.
  /// Only its types mean anything if the call is `empty`.
  autogemm::Problem problem;
  bool empty = false;  ///< C has no elements.
  bool reads_c = false;
  bool changes_c = true;  ///< False if all that is asked is to scale C by 1.
  bool uses_svm = false;  ///< Set with the buffers' alignments.
  ScalarBytes alpha{};
  ScalarBytes beta{};
  std::array<BufferUse, autogemm::kOperandSlots.size()> uses{};  ///< By Slot.
  std::vector<autogemm::ListedItem> items;  ///< The table of a list, or its counts.

  /// Whether only the first kPlainSlots of `uses` matter. Most calls are spared the rest.
  bool IsPlain() const {
    return problem.epilogue == autogemm::EpilogueSteps{} && !problem.HasGroups();
  }

  BufferUse& Use(autogemm::Slot slot) { return uses[static_cast<std::size_t>(slot)]; }
};

/// Throws clgemm::Error, naming the caller's argument and the numbers.
Request MakeRequest(const Call& call, const Options& options, MathMode default_mode);

// The steps of MakeRequest that its other files share.

/// For a call whose enumerators are valid. It ignores groups, and lets outputs overlap.
Request MakeBatchRequest(const Call& call, const Epilogue& epilogue, MathMode mode);

/// Returns the problem's offset: the least that is aligned as the caller's is.
std::int64_t TakeOrigin(std::size_t offset, DataType type, BufferUse& use);

/// The stride of a list's operand, from the bitwise or of its items' offsets.
std::int64_t CommonDivisor(std::uint64_t offset_bits, DataType type);

}  // namespace clgemm::runtime
