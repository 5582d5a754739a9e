// A matrix or vector in a buffer. Layouts, transposes, sides and increments all become its steps,
// so each algorithm is written once.
#pragma once

#include <cstdint>

#include "autogemm/routines/view.hpp"
#include "clgemm/call.hpp"

namespace clgemm::routines {

/// `count` blocks of one size in a square matrix, each `period` rows and columns after the last.
struct Blocks {
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t count = 1;
  std::int64_t period = 0;

  /// Those on the other side of the diagonal.
  Blocks Mirrored() const { return {column, row, columns, rows, count, period}; }
};

struct View : autogemm::View {
  cl_mem buffer = nullptr;
  bool is_scratch = false;

  bool IsEmpty() const { return rows == 0 || columns == 0; }
  /// Whether its elements are nearer to one another along its rows than down its columns.
  bool IsRowMajor() const;

  View With(int more_traits) const;
  View Transposed() const;
  View Conjugated() const;
  /// op(this), as BLAS writes it.
  View Op(Transpose transpose) const;

  // Each gives a batch with an item for each block.

  /// The blocks themselves, which lie on the diagonal or wholly in the triangle that is stored.
  View At(const Blocks& blocks) const;
  /// The whole rows, or columns, that run through the blocks.
  View RowsOf(const Blocks& blocks) const;
  View ColumnsOf(const Blocks& blocks) const;
};

}  // namespace clgemm::routines
