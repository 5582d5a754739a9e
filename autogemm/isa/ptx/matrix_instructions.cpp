#include "autogemm/isa/ptx/matrix_instructions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "autogemm/formats/format.hpp"

namespace clgemm::autogemm {
namespace {

struct PtxTypes {
  std::string_view input;
  std::string_view sum;
  std::string_view sum_constraint;
};

// A complex product is made of real ones.
DataType InputOf(const KernelSpec& spec) {
  const auto type = static_cast<DataType>(spec.Get("INPUT_TYPE"));
  return NeedsFp64(type) ? DataType::kDouble : type;
}

PtxTypes TypesOf(DataType input) {
  if (input == DataType::kDouble) return {"f64", "f64", "+d"};
  if (input == DataType::kInt8) return {"s8", "s32", "+r"};
  if (input == DataType::kFloat) return {"tf32", "f32", "+f"};
  if (IsFloat8(input)) return {NameOf(input), "f32", "+f"};
  return {input == DataType::kHalf ? "f16" : "bf16", "f32", "+f"};
}

// "f16.f16" for A and B, or for B and A. The two kinds of FP8 mix, and E5M2 counts as the weights.
std::string InputTypesText(const KernelSpec& spec, bool b_first) {
  const DataType input = InputOf(spec);
  const auto is_e5m2 = [&](int of_b) {
    return std::ranges::count(spec.constants, Constant{"WEIGHTS_IN_B", of_b}) > 0;
  };
  const auto name = [&](bool of_b) {
    return IsFloat8(input) && is_e5m2(of_b) ? "e5m2" : TypesOf(input).input;
  };
  return fmt::format("{}.{}", name(b_first), name(!b_first));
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

}  // namespace

std::string EmitMma(const KernelSpec& spec) {
  if (std::ranges::count(spec.constants, Constant{"ARCHITECTURE", 75}) > 0) {
    return "#include \"isa/ptx/short_mma.cl\"\n";
  }
  const DataType input = InputOf(spec);
  const PtxTypes types = TypesOf(input);
  const int m = spec.Get("MMA_M");
  const int k = spec.Get("MMA_K");
  const bool is_double = input == DataType::kDouble;
  const int warp_elements = 32 * (is_double ? 1 : 4 / SizeOf(input));
  const int sums = m * 8 / 32;
  const int a_words = m * k / warp_elements;
  const int b_words = 8 * k / warp_elements;
  const std::string_view word = is_double ? "d" : "r";
  return fmt::format(
      "ALWAYS_INLINE void Mma(real_t* sums, const word_t* a, const word_t* b) {{\n"
      "  asm volatile(\"mma.sync.aligned.m{0}n8k{1}.row.col.{2} {3}, {4}, {5}, {3};\"\n"
      "               : {6}\n"
      "               : {7}, {8});\n"
      "}}\n",
      m, k, fmt::format("{0}.{1}.{0}", types.sum, InputTypesText(spec, false)),
      Placeholders(0, sums), Placeholders(sums, a_words), Placeholders(sums + a_words, b_words),
      Operands(types.sum_constraint, "sums", sums), Operands(word, "a", a_words),
      Operands(word, "b", b_words));
}

std::string EmitWgmma(const KernelSpec& spec) {
  const DataType input = InputOf(spec);
  const PtxTypes types = TypesOf(input);
  const std::string_view constraint = types.sum_constraint;
  // Floats take a sign for each operand, and only 16-bit ones can be outer-major.
  std::string modifiers = input == DataType::kInt8 ? "" : ", 1, 1";
  if (SizeOf(input) == 2) {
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
        sums + 2, 64, rows, 32 / SizeOf(input),
        fmt::format("{}.{}", types.sum, InputTypesText(spec, true)), Placeholders(0, sums), sums,
        sums + 1, modifiers, Operands(constraint, "sums", sums), name);
  };
  const auto hold = [&](std::string_view name, int rows) {
    return fmt::format(
        "ALWAYS_INLINE void {}(acc_t* sums) {{ asm volatile(\"\" : {} : : \"memory\"); }}\n", name,
        Operands(constraint, "sums", rows / 2));
  };
  return product("StartTileProduct", spec.Get("PRODUCT_ROWS")) + product("StartStripProduct", 64) +
         hold("HoldSums", spec.Get("TILE_M")) +
         (IsFloat8(input) ? hold("HoldTerms", spec.Get("PRODUCT_ROWS")) : "");
}

}  // namespace clgemm::autogemm
