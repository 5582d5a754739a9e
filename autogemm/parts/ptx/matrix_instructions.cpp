#include "autogemm/parts/ptx/matrix_instructions.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "autogemm/formats/format.hpp"
#include "autogemm/parts/ptx/architectures.hpp"

namespace clgemm::autogemm {
namespace {

const MatrixInstruction& InstructionOf(const KernelSpec& spec, MatrixOpcode opcode, int k) {
  const MatrixInstruction* instruction = FindMatrixInstruction(
      opcode, static_cast<DataType>(spec.Get("INPUT_TYPE")), spec.Get("ARCHITECTURE"), k);
  if (instruction == nullptr) throw std::logic_error("the architecture lacks the instruction");
  return *instruction;
}

// "{%4, %5}".
std::string Placeholders(int first, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format("{}%{}", i == 0 ? "{" : ", ", first + i);
  return text + '}';
}

// `"r"(a[0]), "r"(a[1])`.
std::string Operands(std::string_view constraint, std::string_view array, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += fmt::format("{}\"{}\"({}[{}])", i == 0 ? "" : ", ", constraint, array, i);
  }
  return text;
}

std::string_view SumConstraint(DataType input) {
  if (input == DataType::kDouble) return "+d";
  return input == DataType::kInt8 ? "+r" : "+f";
}

}  // namespace

std::string EmitMma(const KernelSpec& spec) {
  const MatrixInstruction& mma = InstructionOf(spec, MatrixOpcode::kMma, spec.Get("MMA_K"));
  const bool is_double = mma.input == DataType::kDouble;
  const int warp_elements = 32 * (is_double ? 1 : 4 / SizeOf(mma.input));
  const int sums = mma.m * 8 / 32;
  const int a_words = mma.m * mma.k / warp_elements;
  const int b_words = 8 * mma.k / warp_elements;
  const std::string_view word = is_double ? "d" : "r";
  return fmt::format(
      "ALWAYS_INLINE void Mma(real_t* sums, const word_t* a, const word_t* b) {{\n"
      "  asm volatile(\"mma.sync.aligned.m{0}n8k{1}.row.col.{2} {3}, {4}, {5}, {3};\"\n"
      "               : {6}\n"
      "               : {7}, {8});\n"
      "}}\n",
      mma.m, mma.k, mma.types, Placeholders(0, sums), Placeholders(sums, a_words),
      Placeholders(sums + a_words, b_words), Operands(SumConstraint(mma.input), "sums", sums),
      Operands(word, "a", a_words), Operands(word, "b", b_words));
}

std::string EmitWgmma(const KernelSpec& spec) {
  const MatrixInstruction& wgmma = InstructionOf(spec, MatrixOpcode::kWgmma, 0);
  const std::string_view constraint = SumConstraint(wgmma.input);
  // Floats take a sign for each operand, and only 16-bit ones can be outer-major.
  std::string modifiers = wgmma.input == DataType::kInt8 ? "" : ", 1, 1";
  if (SizeOf(wgmma.input) == 2) {
    modifiers += fmt::format(", {}, {}", 1 - spec.Get("B_K_MAJOR"), 1 - spec.Get("A_K_MAJOR"));
  }
  const auto product = [&](std::string_view name, int rows) {
    const int sums = rows / 2;
    return fmt::format(
        "ALWAYS_INLINE void {10}(acc_t* sums, const ulong b, const ulong a, const int add) {{\n"
        "  asm volatile(SM_90A(\"{{ .reg .pred add; setp.ne.s32 add, %{0}, 0; \"\n"
        "      \"wgmma.mma_async.sync.aligned.m{1}n{2}k{3}.{4} {5}, %{6}, %{7}, add{8}; }}\")\n"
        "      : {9}\n"
        "      : \"l\"(b), \"l\"(a), \"r\"(add));\n"
        "}}\n\n",
        sums + 2, wgmma.m, rows, wgmma.k, wgmma.types, Placeholders(0, sums), sums, sums + 1,
        modifiers, Operands(constraint, "sums", sums), name);
  };
  return product("StartTileProduct", spec.Get("PRODUCT_ROWS")) + product("StartStripProduct", 64) +
         fmt::format(
             "ALWAYS_INLINE void HoldSums(acc_t* sums) {{ asm volatile(\"\" : {} : : \"memory\"); "
             "}}\n",
             Operands(constraint, "sums", spec.Get("TILE_M") / 2));
}

}  // namespace clgemm::autogemm
