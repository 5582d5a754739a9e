// The host's half of call.cl and epilogue.cl: the constants and arguments that they expect.
#pragma once

#include <initializer_list>
#include <vector>

#include "autogemm/model/plan.hpp"

namespace clgemm::autogemm {

/// The constants of formats.cl. `use_ptx` allows inline PTX, on devices that take it.
std::vector<Constant> TypeConstants(DataType input, DataType output, bool use_ptx = false);

/// Whether the bias is float and C narrower.
bool HasWideBias(const Problem& problem);

/// Whether the problem needs a kernel with the further arguments of EXTENDED.
bool IsExtended(const Problem& problem);

/// A product kernel for this problem, with the constants of call.cl and epilogue.cl and `own`.
KernelSpec GemmKernel(const KernelTemplate& source, const Problem& problem,
                      std::initializer_list<Constant> own, bool use_ptx = false);

/// GEMM_PARAMETERS, then `own`. If C lies in scratch it holds plain sums: alpha is 1 and beta 0.
std::vector<Argument> GemmArguments(const Problem& problem, std::initializer_list<Argument> own);

/// PACKED_PARAMETERS, with up to three numbers of the kernel's own after those of the call.
std::vector<Argument> PackedArguments(const Problem& problem,
                                      std::initializer_list<std::int64_t> own);

/// How an operand's offset has to reach a kernel.
inline Argument OffsetOf(const Operand& operand) {
  return Argument::Offset(operand.slot, operand.offset);
}

/// A plain number or an offset, for AppendNumbers.
struct Lane {
  // NOLINTBEGIN(google-explicit-constructor): so that one list can hold both.
  Lane(std::int64_t value) : number(Argument::Long(value)) {}
  Lane(Argument offset) : number(offset) {}
  // NOLINTEND(google-explicit-constructor)

  Argument number;
};

/// Passes numbers as one long16, since each argument costs a launch 45 ns on NVIDIA and 250 on
/// PoCL. Throws std::length_error if there are more than 16.
void AppendNumbers(std::vector<Lane> numbers, std::vector<Argument>& arguments);

}  // namespace clgemm::autogemm
