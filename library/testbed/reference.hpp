// What each element of C should be, computed on the host in higher precision, and how far from that
// a right result may lie.
//
// With unit roundoff u, a sum of k products in any order is within (k + c) u S of the truth, where
// S bounds the partial sums. S is the sum of the products' magnitudes or, if that is less, their
// sum's magnitude plus six times their 2-norm. The first alone is rigorous, but with mixed signs
// and a deep k it exceeds the result itself, and would accept anything.
#pragma once

#include <cstddef>
#include <vector>

#include "library/testbed/operands.hpp"

namespace clgemm::testbed {

struct Expected {
  Value value;       ///< Before rounding to C's type.
  double bound = 0;  ///< On the error of the real part and of the imaginary part; 0 for integers.
};

/// An element of op(A) * op(B).
struct InnerProduct {
  Value sum;
  double scale = 0;  ///< S, above.
};

/// The expected elements of one item or group. It refers to the operands.
class Reference {
 public:
  Reference(const Product& product, const Operands& operands, std::size_t item);

  /// For each pair of a row and a column, with the row varying fastest.
  std::vector<InnerProduct> InnerProducts(const std::vector<std::size_t>& rows,
                                          const std::vector<std::size_t>& columns) const;

  /// Applies the scalars and the epilogue.
  Expected Finish(const InnerProduct& inner, std::size_t row, std::size_t column) const;

 private:
  Product product_;  ///< The item alone.
  const Operands& operands_;
  BatchItem<AnyScalar> scalars_;
  View old_;          ///< Of what beta multiplies.
  double roundoff_;   ///< Of the epilogue's arithmetic.
  double sum_error_;  ///< Of an inner product, relative to its scale.
};

/// Infinities and NaNs must be matched, and a value that rounds past the type's largest may be
/// infinite.
bool Accepts(const Expected& expected, Value got, DataType type);

}  // namespace clgemm::testbed
