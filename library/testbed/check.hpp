// Judges a computed C against the reference: every element, or a sample where that costs too much.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <span>
#include <vector>

#include "library/testbed/reference.hpp"

namespace clgemm::testbed {

struct Position {
  std::size_t item = 0;
  std::size_t row = 0;
  std::size_t column = 0;
};

struct Mismatch {
  Position position;
  Expected expected;
  Value got;
};

struct Verdict {
  std::size_t checked = 0;
  std::size_t wrong = 0;
  std::size_t wrong_nans = 0;  ///< Of those: never written, or made of what must not be read.
  std::vector<Mismatch> first_wrong;
  // Where the wrong elements lie, which tells a faulty edge from a faulty tile or lane.
  std::set<std::size_t> wrong_items;
  std::set<std::size_t> wrong_rows;
  std::set<std::size_t> wrong_columns;
  std::size_t guards_changed = 0;  ///< Elements of C's buffer outside its window.
  std::size_t first_guard = 0;     ///< The index of the first of those.
  double error_squares = 0;
  double value_squares = 0;

  void Judge(const Position& position, const Expected& expected, Value got, DataType type);
  bool Passed() const { return wrong == 0 && guards_changed == 0; }
  /// In the Frobenius norm, over the finite elements that were checked.
  double RelativeError() const;
};

/// Checks every element, and that the rest of `result`, which is C's whole buffer, is unchanged.
Verdict CheckAll(const Product& product, const Operands& operands, const Array& result);

/// Copies bytes of C's buffer, starting at `byte_offset`, to the host.
using ReadOutput = std::function<void(std::size_t byte_offset, std::span<std::byte> destination)>;

/// Checks up to some thousands of elements, on a grid of rows and columns that covers each matrix
/// from edge to edge, in tens of milliseconds at any size. One instance serves many results.
class SampledCheck {
 public:
  SampledCheck(const Product& product, const Operands& operands, std::uint64_t seed = 1);

  /// Reads only the sampled lines. `slack` widens each bound, for a peer's approximations.
  Verdict Check(const ReadOutput& read, double slack = 0) const;

 private:
  struct Sample {
    std::size_t index = 0;
    Position position;
    Expected expected;
  };

  DataType type_;
  std::vector<Sample> samples_;  ///< By index.
};

}  // namespace clgemm::testbed
