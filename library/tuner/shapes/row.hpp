// One row of a shape list: what its values mean, and the call that it stands for.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "library/runtime/support/call_details.hpp"
#include "library/testbed/product.hpp"

namespace clgemm::tuner {

using runtime::CallDetails;

/// In column-major terms. What the row leaves out is empty.
struct ListedShape {
  autogemm::Shape shape{};
  Transpose transpose_a = Transpose::kNo;
  Transpose transpose_b = Transpose::kNo;
  std::optional<autogemm::InputTypes> type{};
  std::optional<MathMode> mode{};
  std::optional<std::int64_t> count{};  ///< How often the program makes the call.
  std::string section{};                ///< The last comment or title on a line of its own.
  CallDetails details{};
  bool was_row_major = false;

  /// Types that are given apart from the row name its inputs as it was written.
  autogemm::InputTypes InOwnOrder(autogemm::InputTypes types) const {
    if (was_row_major) std::swap(types.a, types.b);
    return types;
  }

  bool operator==(const ListedShape&) const = default;
};

/// A call that gets the kernels of the row's. Without a type or a mode, it is float in fp32.
testbed::Product ProductOf(const ListedShape& row);

/// Throws std::invalid_argument if the row gives its type a mode that does not apply to it.
void RequireModeToApply(const ListedShape& row);

/// A column's name and its cell.
using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// The name of the value that a column or a "name=" gives, such as "batch" for "Batch Count"; empty
/// if it gives none.
std::string_view ValueNamedBy(std::string_view heading);

/// The row with those values and with `words`, which name themselves. Throws std::invalid_argument
/// for whatever is wrong or could mean two things.
ListedShape RowOf(const NamedValues& named, const std::vector<std::string>& words);

/// autogemm::ParseDataType in any letter case, with common synonyms such as "fp16" and "sgemm".
std::optional<DataType> ParseTypeName(std::string_view name);

/// The same for both inputs: one name, or two as in "q4_k+fp32".
inline std::optional<autogemm::InputTypes> ParseInputTypeNames(std::string_view name) {
  return autogemm::ParseInputTypes(name, ParseTypeName);
}

/// Whether it is meant as a number, even if it is none that a list takes. Dates and times are not.
bool LooksNumeric(std::string_view word);

}  // namespace clgemm::tuner
