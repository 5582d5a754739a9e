#include "library/runtime/support/call_details.hpp"

#include <fmt/core.h>

#include "autogemm/parts/call.hpp"
#include "autogemm/parts/epilogue/activation.hpp"

namespace clgemm::runtime {
namespace {

static_assert(kActivationNames.size() == autogemm::kActivations.size());

Placement PlacementOf(const autogemm::Problem& problem, const autogemm::Operand& operand,
                      std::int64_t rows, std::int64_t columns) {
  // One offset says all that the buffer's start, the call's offset and a list's offsets do.
  autogemm::Operand start = operand;
  start.ld = 0;
  if (!problem.listed) start.stride = 0;
  const int alignment = autogemm::ColumnAlignment(start) % autogemm::kMaxAlignment;
  Placement placement{operand.ld == rows ? 0 : operand.ld,
                      alignment / autogemm::SizeOf(operand.type)};
  const bool adjacent = operand.stride % columns == 0 && operand.stride / columns == operand.ld;
  if (problem.shape.batch > 1 && !problem.listed && !adjacent) placement.stride = operand.stride;
  return placement;
}

}  // namespace

CallDetails DetailsOf(const autogemm::Problem& problem, bool reads_c) {
  CallDetails details{.listed = problem.listed,
                      .reads_c = reads_c,
                      .only_scales = problem.shape.k == 0,
                      .bias = problem.epilogue.bias,
                      .activation = problem.epilogue.activation,
                      .float_bias = autogemm::HasWideBias(problem),
                      .bias_per_item = problem.bias.stride != 0,
                      .row_scales = problem.epilogue.row_scales,
                      .column_scales = problem.epilogue.column_scales,
                      .addend = problem.epilogue.addend,
                      .grouping = problem.grouping};
  if (problem.c.type != autogemm::DefaultOutputOf(problem.InputType())) {
    details.output = problem.c.type;
  }
  details.matrices[2] = PlacementOf(problem, problem.c, problem.shape.m, problem.shape.n);
  if (details.addend) {
    details.matrices[3] = PlacementOf(problem, problem.addend, problem.shape.m, problem.shape.n);
  }
  if (details.only_scales) return details;
  for (const autogemm::Side side : autogemm::kSides) {
    details.matrices[static_cast<std::size_t>(side)] = PlacementOf(
        problem, problem.Input(side), StoredRows(problem, side), StoredColumns(problem, side));
  }
  return details;
}

std::string ToString(const CallDetails& details) {
  std::string text;
  if (details.output) text += fmt::format(" output_type={}", autogemm::NameOf(*details.output));
  for (std::size_t index = 0; const std::string_view name : {"a", "b", "c", "addend"}) {
    const auto& [ld, offset, stride] = details.matrices[index++];
    if (ld != 0) text += fmt::format(" ld{}{}={}", name.size() > 1 ? "_" : "", name, ld);
    if (offset != 0) text += fmt::format(" offset_{}={}", name, offset);
    if (stride) text += fmt::format(" stride_{}={}", name, *stride);
  }
  if (details.listed) text += " listed=yes";
  if (details.only_scales) text += " alpha=0";
  if (details.reads_c) text += " beta=1";
  if (details.bias != Bias::kNone) {
    text += fmt::format(" bias={}", kBiasNames.at(static_cast<std::size_t>(details.bias)));
  }
  if (details.activation != Activation::kNone) {
    text += fmt::format(" activation={}",
                        kActivationNames.at(static_cast<std::size_t>(details.activation)));
  }
  if (details.float_bias) text += " float_bias=yes";
  if (details.bias_per_item) text += " bias_per_item=yes";
  if (details.row_scales) text += " row_scales=yes";
  if (details.column_scales) text += " column_scales=yes";
  if (details.addend) text += " addend=yes";
  if (details.grouping != autogemm::Grouping::kNone) {
    text +=
        fmt::format(" grouping={}", kGroupingNames.at(static_cast<std::size_t>(details.grouping)));
  }
  return text;
}

}  // namespace clgemm::runtime
