#include "library/runtime/validate/epilogue.hpp"

#include "autogemm/parts/epilogue/activation.hpp"
#include "library/runtime/validate/checks.hpp"

namespace clgemm::runtime {
namespace {

constexpr MatrixRole EpilogueRole(const char* name) {
  return {name, "", kInvalidEpilogue, kInvalidEpilogue, kInvalidEpilogue};
}

constexpr MatrixRole kRoleBias = EpilogueRole("the bias");
constexpr MatrixRole kRoleRowScales = EpilogueRole("the row scales");
constexpr MatrixRole kRoleColumnScales = EpilogueRole("the column scales");

}  // namespace

void CheckEpilogue(DataType output, const Epilogue& epilogue) {
  using autogemm::NameOf;
  if (epilogue.bias == Bias::kNone &&
      (epilogue.bias_buffer != nullptr || epilogue.bias_svm.pointer != nullptr)) {
    Refuse(kInvalidEpilogue, "the epilogue has a bias buffer, but its bias is none");
  }
  CheckEnumerator(epilogue.bias, Bias::kPerColumn, "the epilogue's bias");
  CheckEnumerator(epilogue.activation, autogemm::kActivations, "the epilogue's activation");
  if (autogemm::IsComplex(output))
    Refuse(kInvalidEpilogue, "type {} takes no epilogue", NameOf(output));
  if (autogemm::IsInteger(output) && !autogemm::FunctionOf(epilogue.activation).is_exact) {
    Refuse(kInvalidEpilogue,
           "type int8 takes no activation but ReLU, unless C is float, half or bfloat16");
  }
  if (autogemm::IsInteger(output) && (epilogue.row_scales || epilogue.column_scales)) {
    Refuse(kInvalidEpilogue, "type int8 takes no scales, unless C is float, half or bfloat16");
  }
  const DataType bias_type = epilogue.bias_type.value_or(output);
  CheckEnumerator(bias_type, autogemm::kFormats, "the type of the bias");
  if (bias_type != output && bias_type != autogemm::AccumulatorOf(output)) {
    Refuse(kInvalidEpilogue, "C of type {} takes no bias of type {}", NameOf(output),
           NameOf(bias_type));
  }
}

void TakeVector(const MatrixRole& role, const Scales& vector, std::size_t length, std::size_t items,
                autogemm::Operand& operand, Request& request) {
  const std::uint64_t elements =
      Add(Add(vector.offset, Multiply(items - 1, vector.stride)), length);
  if (Multiply(elements, static_cast<std::uint64_t>(autogemm::SizeOf(operand.type))) >= kOverflow) {
    Refuse(kInvalidDimension, "the byte count of {} overflows: offset {}, stride {}", role.name,
           vector.offset, vector.stride);
  }
  BufferUse& use = request.Use(operand.slot);
  use = {&role, vector.buffer, static_cast<std::int64_t>(elements), 0, vector.svm};
  operand.offset = TakeOrigin(vector.offset, operand.type, use);
  operand.stride = items > 1 ? static_cast<std::int64_t>(vector.stride) : 0;
}

void TakeEpilogue(const Call& call, const Epilogue& epilogue, Request& request) {
  autogemm::Problem& problem = request.problem;
  autogemm::EpilogueSteps& steps = problem.epilogue;
  steps.activation = epilogue.activation;
  request.changes_c |= epilogue.bias != Bias::kNone || epilogue.activation != Activation::kNone;

  // The rows of a row-major call are the problem's columns.
  const auto on_rows = [&](bool per_row) {
    return per_row == (call.layout == Layout::kColumnMajor);
  };
  const auto take = [&](const MatrixRole& role, const Scales& vector, bool per_row,
                        autogemm::Operand& operand) {
    TakeVector(role, vector, per_row ? call.m : call.n, call.batch_count, operand, request);
  };
  if (epilogue.bias != Bias::kNone) {
    const bool per_row = epilogue.bias == Bias::kPerRow;
    steps.bias = on_rows(per_row) ? Bias::kPerRow : Bias::kPerColumn;
    problem.bias.type = epilogue.bias_type.value_or(call.output);
    take(kRoleBias,
         {epilogue.bias_buffer, epilogue.bias_offset, epilogue.bias_stride, epilogue.bias_svm},
         per_row, problem.bias);
  }
  for (const bool per_row : {true, false}) {
    const std::optional<Scales>& scales = per_row ? epilogue.row_scales : epilogue.column_scales;
    if (!scales) continue;
    (on_rows(per_row) ? steps.row_scales : steps.column_scales) = true;
    take(per_row ? kRoleRowScales : kRoleColumnScales, *scales, per_row,
         on_rows(per_row) ? problem.row_scales : problem.column_scales);
  }
}

}  // namespace clgemm::runtime
