#include "autogemm/parts/call.hpp"

#include <stdexcept>

namespace clgemm::autogemm {
namespace {

// GEMM_PARAMETERS up to `items`.
std::vector<Argument> UsualArguments(const Problem& problem) {
  // Plain sums of integers take integers, though the call's own scalars may be floats.
  const auto scalar = [&](Argument::Kind given, std::int64_t for_plain_sums) -> Argument {
    if (problem.c.slot != Slot::kScratch) return {given};
    return {IsInteger(problem.c.type) ? Argument::Kind::kInt : Argument::Kind::kScalar,
            for_plain_sums};
  };
  std::vector<Argument> arguments = {
      Argument::Long(OuterExtent(problem, Side::kA)),
      Argument::Long(OuterExtent(problem, Side::kB)), Argument::Long(problem.shape.k),
      scalar(Argument::Kind::kAlpha, 1), scalar(Argument::Kind::kBeta, 0)};
  for (const Slot role : {Slot::kA, Slot::kB, Slot::kC, Slot::kBias}) {
    const Operand& operand = problem.Of(role);
    arguments.insert(arguments.end(), {Argument::Buffer(operand.slot), OffsetOf(operand)});
    if (!IsMatrix(role)) continue;
    arguments.insert(arguments.end(), {Argument::Long(operand.ld), Argument::Long(operand.stride)});
  }
  arguments.push_back(
      Argument::Buffer(problem.HasGroups() && !problem.listed ? Slot::kCounts : Slot::kItems));
  return arguments;
}

// EXTENSION_BUFFERS and EXTENSION_NUMBERS.
std::vector<Argument> Extension(const Problem& problem) {
  if (!IsExtended(problem)) return {};
  return {Argument::Buffer(Slot::kAddend),       Argument::Buffer(Slot::kRowScales),
          Argument::Buffer(Slot::kColumnScales), OffsetOf(problem.addend),
          Argument::Long(problem.addend.ld),     Argument::Long(problem.addend.stride),
          OffsetOf(problem.row_scales),          Argument::Long(problem.row_scales.stride),
          OffsetOf(problem.column_scales),       Argument::Long(problem.column_scales.stride),
          Argument::Long(problem.bias.stride),   OffsetOf(problem.counts),
          Argument::Long(problem.shape.batch)};
}

// Appends `given`, but for its numbers, and then those and `own` as one long16.
void AppendPacked(const std::vector<Argument>& given, std::initializer_list<std::int64_t> own,
                  std::vector<Argument>& arguments) {
  std::vector<Lane> numbers;
  for (const Argument& argument : given) {
    if (argument.kind == Argument::Kind::kLong) {
      numbers.emplace_back(argument);
    } else {
      arguments.push_back(argument);
    }
  }
  numbers.insert(numbers.end(), own.begin(), own.end());
  AppendNumbers(std::move(numbers), arguments);
}

}  // namespace

std::vector<Constant> TypeConstants(DataType input, DataType output, bool use_ptx) {
  return {{"INPUT_TYPE", static_cast<int>(input)},
          {"OUTPUT_TYPE", static_cast<int>(output)},
          {"USE_PTX", use_ptx, Tier::kVendorInstructions}};
}

bool HasWideBias(const Problem& problem) {
  return problem.epilogue.bias != Bias::kNone && problem.bias.type != problem.c.type;
}

// Tanh GELU needs no argument, but leaving it out keeps the usual general kernel quick to build.
bool IsExtended(const Problem& problem) {
  const EpilogueSteps& steps = problem.epilogue;
  return steps.addend || steps.row_scales || steps.column_scales || HasWideBias(problem) ||
         (steps.bias != Bias::kNone && problem.bias.stride != 0) ||
         steps.activation == Activation::kGeluTanh || problem.HasGroups();
}

KernelSpec GemmKernel(const KernelTemplate& source, const Problem& problem,
                      std::initializer_list<Constant> own, bool use_ptx) {
  KernelSpec spec{&source, TypeConstants(problem.InputType(), problem.c.type, use_ptx)};
  spec.constants.insert(spec.constants.end(),
                        {{"A_K_MAJOR", IsKMajor(problem, Side::kA)},
                         {"B_K_MAJOR", IsKMajor(problem, Side::kB)},
                         {"A_CONJUGATE", problem.a.transpose == Transpose::kConjugate},
                         {"B_CONJUGATE", problem.b.transpose == Transpose::kConjugate},
                         {"LISTED", problem.listed},
                         {"BIAS", static_cast<int>(problem.epilogue.bias)},
                         {"ACTIVATION", static_cast<int>(problem.epilogue.activation)},
                         {"EXTENDED", IsExtended(problem)},
                         {"WIDE_BIAS", HasWideBias(problem)},
                         {"ADDEND", problem.epilogue.addend},
                         {"ROW_SCALES", problem.epilogue.row_scales},
                         {"COLUMN_SCALES", problem.epilogue.column_scales},
                         {"GROUPING", static_cast<int>(problem.grouping)}});
  if (problem.Types().AreMixed()) {
    spec.constants.insert(spec.constants.end(),
                          {{"WEIGHT_TYPE", static_cast<int>(problem.Types().Weights())},
                           {"WEIGHTS_IN_B", problem.WeightSide() == Side::kB}});
  }
  spec.constants.insert(spec.constants.end(), own);
  return spec;
}

std::vector<Argument> GemmArguments(const Problem& problem, std::initializer_list<Argument> own) {
  std::vector<Argument> arguments = UsualArguments(problem);
  for (const Argument& argument : Extension(problem)) arguments.push_back(argument);
  arguments.insert(arguments.end(), own);
  return arguments;
}

std::vector<Argument> PackedArguments(const Problem& problem,
                                      std::initializer_list<std::int64_t> own) {
  std::vector<Argument> arguments;
  AppendPacked(UsualArguments(problem), own, arguments);
  if (IsExtended(problem)) AppendPacked(Extension(problem), {}, arguments);
  return arguments;
}

void AppendNumbers(std::vector<Lane> numbers, std::vector<Argument>& arguments) {
  if (numbers.size() > Argument::kLanes) throw std::length_error("a long16 holds 16 numbers");
  numbers.resize(Argument::kLanes, 0);
  for (const Lane& lane : numbers) {
    arguments.push_back({Argument::Kind::kLane, lane.number.value, lane.number.origin});
  }
}

}  // namespace clgemm::autogemm
