// What a record tells of a call beyond its types, transposes and shape: all else that can choose
// its kernels or change its speed. The defaults describe the plainest call.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "autogemm/model/problem.hpp"

namespace clgemm::runtime {

/// As records spell them, in the order of the enumerators.
inline constexpr std::array<std::string_view, 3> kBiasNames = {"none", "row", "column"};
inline constexpr std::array<std::string_view, 5> kActivationNames = {"none", "relu", "gelu", "silu",
                                                                     "gelutanh"};
inline constexpr std::array<std::string_view, 4> kGroupingNames = {"none", "listed", "rows",
                                                                   "columns"};

/// Where a matrix lies, in elements.
struct Placement {
  std::int64_t ld = 0;                   ///< 0 is the tightest.
  std::int64_t offset = 0;               ///< Stands for every offset that is as well aligned.
  std::optional<std::int64_t> stride{};  ///< Empty if each item follows the one before.

  auto operator<=>(const Placement&) const = default;
};

struct CallDetails {
  std::optional<DataType> output{};     ///< Empty for the usual one.
  std::array<Placement, 4> matrices{};  ///< A, B, the result and the addend.
  bool listed = false;                  ///< Each item of the batch has its own offsets.
  bool reads_c = false;                 ///< Beta is not 0.
  bool only_scales = false;             ///< Alpha or k is 0.
  Bias bias = Bias::kNone;
  Activation activation = Activation::kNone;
  bool float_bias = false;  ///< Though the result is narrower.
  bool bias_per_item = false;
  bool row_scales = false;
  bool column_scales = false;
  bool addend = false;  ///< Beta multiplies another matrix than the result.
  autogemm::Grouping grouping =
      autogemm::Grouping::kNone;  ///< The shape is then a typical group's.

  auto operator<=>(const CallDetails&) const = default;
};

CallDetails DetailsOf(const autogemm::Problem& problem, bool reads_c);

/// What is not at its default, as words of a shape list with a space before each: " lda=72 beta=1".
std::string ToString(const CallDetails& details);

}  // namespace clgemm::runtime
