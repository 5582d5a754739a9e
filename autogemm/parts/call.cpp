#include "autogemm/parts/call.hpp"

#include <stdexcept>

namespace clgemm::autogemm {

std::vector<Constant> TypeConstants(DataType input, DataType output, bool use_ptx) {
  return {{"INPUT_TYPE", static_cast<int>(input)},
          {"OUTPUT_TYPE", static_cast<int>(output)},
          {"USE_PTX", use_ptx, Tier::kVendorInstructions}};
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
                         {"ACTIVATION", static_cast<int>(problem.epilogue.activation)}});
  if (problem.Types().AreMixed()) {
    spec.constants.insert(spec.constants.end(),
                          {{"WEIGHT_TYPE", static_cast<int>(problem.Types().Weights())},
                           {"WEIGHTS_IN_B", problem.WeightSide() == Side::kB}});
  }
  spec.constants.insert(spec.constants.end(), own);
  return spec;
}

std::vector<Argument> GemmArguments(const Problem& problem, std::initializer_list<Argument> own) {
  const bool plain_sums = problem.c.slot == Slot::kScratch;
  std::vector<Argument> arguments = {
      Argument::Long(problem.shape.m), Argument::Long(problem.shape.n),
      Argument::Long(problem.shape.k),
      plain_sums ? Argument::Scalar(1) : Argument{Argument::Kind::kAlpha},
      plain_sums ? Argument::Scalar(0) : Argument{Argument::Kind::kBeta}};
  for (const Slot role : {Slot::kA, Slot::kB, Slot::kC, Slot::kBias}) {
    const Operand& operand = problem.Of(role);
    arguments.insert(arguments.end(), {Argument::Buffer(operand.slot), OffsetOf(operand)});
    if (!IsMatrix(role)) continue;
    arguments.insert(arguments.end(), {Argument::Long(operand.ld), Argument::Long(operand.stride)});
  }
  arguments.push_back(Argument::Buffer(Slot::kItems));
  arguments.insert(arguments.end(), own);
  return arguments;
}

std::vector<Argument> PackedArguments(const Problem& problem,
                                      std::initializer_list<std::int64_t> own) {
  std::vector<Argument> arguments;
  std::vector<Lane> numbers;
  for (const Argument& argument : GemmArguments(problem, {})) {
    if (argument.kind == Argument::Kind::kLong) {
      numbers.emplace_back(argument);
    } else {
      arguments.push_back(argument);
    }
  }
  numbers.insert(numbers.end(), own.begin(), own.end());
  AppendNumbers(std::move(numbers), arguments);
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
