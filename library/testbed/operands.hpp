// The host's copy of a call's buffers before the call, filled so that mistakes show.
#pragma once

#include <cstddef>
#include <cstdint>

#include "library/testbed/array.hpp"
#include "library/testbed/product.hpp"
#include "library/testbed/random.hpp"

namespace clgemm::testbed {

struct Operands {
  Array a;
  Array b;
  Array c;  ///< The result's buffer.
  Array bias;
  // These are empty unless the product has them.
  Array row_scales{};
  Array column_scales{};
  Array addend{};
  Array row_counts{};

  Array& Of(Term term) { return this->*kTermArrays[static_cast<std::size_t>(term)]; }
  const Array& Of(Term term) const { return this->*kTermArrays[static_cast<std::size_t>(term)]; }
  static constexpr std::array kTermArrays = {&Operands::bias, &Operands::row_scales,
                                             &Operands::column_scales};
};

/// For small products. Whatever must not be read is NaN: the inputs' padding, A and B where alpha
/// is 0, and C where beta is 0. Round C lie random guard values. Each buffer ends `tail` elements
/// after the last that the call may touch.
Operands RandomOperands(const Product& product, std::uint64_t seed,
                        Distribution distribution = Distribution::kNormal, std::size_t tail = 64);

/// Makes operands of any size at a fixed cost, by repeating random numbers at prime periods.
class OperandPool {
 public:
  enum class Periods {
    kLong,   ///< Two million elements: as good as random, for timing and for SampledCheck.
    kShort,  ///< About sixty, so that CheckAll costs O(mn + k) instead of O(mnk).
  };

  OperandPool(autogemm::InputTypes types, std::uint64_t seed,
              Distribution distribution = Distribution::kNormal, Periods periods = Periods::kLong);

  /// C is NaN if no item reads it.
  Operands For(const Product& product) const;

  /// One period of the sequences with which every A and every B starts.
  const Array& a() const { return a_; }
  const Array& b() const { return b_; }

 private:
  std::uint64_t seed_;
  Array a_;
  Array b_;
};

/// How many sets of operands to time in turn, so that none is still cached when its turn comes
/// again. It is 1 where arithmetic or the launch, not memory, sets the pace.
std::size_t RotationCount(const Product& product, std::int64_t reported_cache_bytes);

}  // namespace clgemm::testbed
