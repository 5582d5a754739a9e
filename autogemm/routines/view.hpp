// Where a matrix, a vector or a batch of them lies, for the kernels of the routines beside GEMM.
#pragma once

#include <cstdint>

namespace clgemm::autogemm {

/// Element (i, j) lies at offset + i * row_step + j * column_step. Steps count elements, and may be
/// negative. A vector is one column.
struct View {
  /// view.cl has the same values.
  enum Trait {
    kConjugated = 1,
    kLower = 2,  ///< Only this triangle is stored, and the other is zero unless kMirrored.
    kUpper = 4,
    kMirrored = 8,
    kHermitian = 16,  ///< The mirror image is conjugated, and the diagonal is real.
    kUnitDiagonal = 32,
  };

  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t items = 1;
  std::int64_t offset = 0;
  std::int64_t row_step = 0;
  std::int64_t column_step = 0;
  std::int64_t item_step = 0;
  int traits = 0;

  /// Whether it has any of these traits.
  bool Is(int any) const { return (traits & any) != 0; }
};

}  // namespace clgemm::autogemm
