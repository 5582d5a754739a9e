// Operands for a proof, and the check of its result. Their elements are small integers, so the
// product is exact in every type, whatever the order of the sum. So it is with the weights of their
// blocks, which have few bits. In a math mode that cuts values into planes, enough of them are long
// that every plane and every product of planes counts.
#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "autogemm/model/problem.hpp"
#include "clgemm/call.hpp"

namespace clgemm::runtime {

/// Whatever a kernel must not read holds NaNs. Making and checking one takes time in proportion to
/// the matrices' sizes, not to the product's.
class KnownAnswer {
 public:
  /// `problem` comes from ProofProblem. Kernels take other paths for some betas, so `beta`, a
  /// small whole number, is the real part of the first item's. If `graded`, powers of two move from
  /// B to A at every other step of k. The answer stays, but an emulation gets it only by falling
  /// back on its native kernel.
  KnownAnswer(const autogemm::Problem& problem, double beta, bool graded = false);

  /// What a buffer holds before the call; empty if the problem has no such buffer.
  std::span<const std::byte> Contents(autogemm::Slot slot) const;
  AnyScalar Alpha(std::int64_t item = 0) const;
  AnyScalar Beta(std::int64_t item = 0) const;

  /// Describes the first fault in `result`, which is C's whole buffer after the call.
  std::optional<std::string> FindFault(std::span<const std::byte> result) const;

 private:
  /// The rows and columns of C that an item has, and its k.
  struct Part {
    std::int64_t row = 0;
    std::int64_t end_row = 0;
    std::int64_t column = 0;
    std::int64_t end_column = 0;
    std::int64_t k = 0;
  };

  Part PartOf(std::int64_t item) const;
  std::vector<std::byte>& Buffer(autogemm::Slot slot);
  AnyScalar Element(autogemm::Slot slot, std::int64_t item, std::int64_t x, std::int64_t y) const;
  double Lengthening(autogemm::Slot input, std::int64_t line, std::int64_t step, std::uint64_t hash,
                     double size) const;
  void Fill(autogemm::Slot role, std::int64_t rows, std::int64_t columns);
  void FillBlocks(autogemm::Slot role, std::int64_t lines);
  void FillItems();
  void FillCounts();
  std::vector<AnyScalar> InnerProducts(std::int64_t item) const;
  AnyScalar Factor(autogemm::Slot role, std::int64_t item, std::int64_t line,
                   std::int64_t step) const;
  AnyScalar Expected(const AnyScalar& sum, std::int64_t item, std::int64_t row,
                     std::int64_t column) const;
  bool Accepts(const AnyScalar& expected, const AnyScalar& got) const;

  autogemm::Problem problem_;
  double beta_;
  bool graded_;
  std::array<std::vector<std::byte>, autogemm::kSlotCount> buffers_;  ///< By Slot.
};

}  // namespace clgemm::runtime
