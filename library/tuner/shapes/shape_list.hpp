// Reads lists of GEMM shapes: what CLGEMM_RECORD writes, and what people type or other tools
// export. docs/tuning.md gives the grammar.
#pragma once

#include <functional>

#include "library/tuner/output/table.hpp"
#include "library/tuner/shapes/row.hpp"

namespace clgemm::tuner {

inline constexpr std::int64_t kMaxShapeListBytes = std::int64_t{64} << 20;

/// Is told which columns were not read.
using Notify = std::function<void(std::string_view)>;

/// The rows in order, repeats included. Throws std::invalid_argument, whose text starts with
/// "line N: ", for a row that is wrong or could be read in two ways.
std::vector<ListedShape> ParseShapeList(std::string_view bytes, const Notify& notify = PrintError);

/// Also throws, naming the file, if it is missing, too large or holds no shape.
std::vector<ListedShape> ReadShapeList(const std::string& path, const Notify& notify = PrintError);

/// One row without a header, as on a command line.
ListedShape ParseRow(std::string_view line);

}  // namespace clgemm::tuner
