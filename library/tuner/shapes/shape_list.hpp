// Reads lists of GEMM shapes: what CLGEMM_RECORD writes, and what people type or export from a
// spreadsheet. docs/tuning.md describes the forms.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "autogemm/model/problem.hpp"

namespace clgemm::tuner {

inline constexpr std::int64_t kMaxShapeListBytes = std::int64_t{16} << 20;

/// One row of a list, in column-major terms. What the row leaves out is empty.
struct ListedShape {
  autogemm::Shape shape{};
  Transpose transpose_a = Transpose::kNo;
  Transpose transpose_b = Transpose::kNo;
  std::optional<DataType> type{};
  std::optional<MathMode> mode{};
  std::optional<std::int64_t> count{};  ///< How often the program makes the call.
  std::string section{};                ///< The last comment or title on a line of its own.

  bool operator==(const ListedShape&) const = default;
};

/// The rows in order, repeats included. Throws std::invalid_argument, whose text starts with
/// "line N: ", for a row that is wrong or could be read in two ways.
std::vector<ListedShape> ParseShapeList(std::string_view bytes);

/// Also throws, naming the file, if it is missing, too large or holds no shape.
std::vector<ListedShape> ReadShapeList(const std::string& path);

/// autogemm::ParseDataType in any letter case, with common synonyms such as "fp16" and "sgemm".
std::optional<DataType> ParseTypeName(std::string_view name);

}  // namespace clgemm::tuner
