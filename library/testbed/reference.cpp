#include "library/testbed/reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "autogemm/parts/epilogue/activation.hpp"

namespace clgemm::testbed {
namespace {

double RelativeSumError(const Product& product, double roundoff) {
  const autogemm::InputTypes types = InputTypesOf(product.call);
  const DataType input = types.Plain();
  const double terms = static_cast<double>(product.call.k) * (autogemm::IsComplex(input) ? 2 : 1);
  const autogemm::MathScheme& scheme =
      autogemm::SchemeOf(input == DataType::kFloat ? product.mode : MathMode::kFp32);
  // Tensor cores add up to 128 products of FP8 in 14 bits before they pass the sum on.
  if (autogemm::IsFloat8(input)) return (terms + 16) * roundoff + std::min(terms, 128.0) * 0x1p-14;
  // Blocks may be rounded to the type of a 16-bit input.
  if (autogemm::IsBlocks(types.Weights()) && autogemm::SizeOf(input) == 2) {
    return (terms + 16) * 2 * roundoff + autogemm::FormatOf(input).roundoff;
  }
  if (autogemm::SizeOf(input) != 2 && !scheme.matrix_type) return (terms + 4) * roundoff;
  return (terms + 16) * 2 * roundoff +
         scheme.product_roundoff;  // Tensor cores truncate their sums.
}

/// A row of op(A) or a column of op(B). Complex elements take two places each.
using Line = std::vector<double>;

Line Gather(const Array& array, std::size_t start, std::size_t step, std::size_t count,
            Transpose transpose) {
  const bool complex = autogemm::IsComplex(array.type());
  Line line;
  line.reserve(complex ? 2 * count : count);
  for (std::size_t i = 0; i < count; ++i) {
    const Value value = autogemm::IsBlocks(array.type()) ? Value(array.Weight(start, i))
                                                         : array.Get(start + i * step);
    line.push_back(value.real());
    if (complex) line.push_back(transpose == Transpose::kConjugate ? -value.imag() : value.imag());
  }
  return line;
}

template <typename Wide>
InnerProduct RealDot(const Line& row, const Line& column) {
  Wide sum = 0;
  Wide magnitudes = 0;
  Wide squares = 0;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Wide term = static_cast<Wide>(row[i]) * static_cast<Wide>(column[i]);
    sum += term;
    magnitudes += std::abs(term);
    squares += term * term;
  }
  const Wide scale = std::min(magnitudes, std::abs(sum) + 6 * std::sqrt(squares));
  return {static_cast<double>(sum), static_cast<double>(scale)};
}

/// Turns a complex column into the two whose real dot products with a row are the real and the
/// imaginary part of the complex one.
Line SplitOffImaginary(Line& column) {
  Line imaginary(column.size());
  for (std::size_t i = 0; i < column.size(); i += 2) {
    imaginary[i] = column[i + 1];
    imaginary[i + 1] = column[i];
    column[i + 1] = -column[i + 1];
  }
  return imaginary;
}

double Magnitude(Value value) { return std::abs(value.real()) + std::abs(value.imag()); }

/// Keeps an infinite real value real, where the complex product would make a NaN of it.
Value Times(Value scalar, Value value) {
  return scalar.imag() == 0 ? scalar.real() * value : scalar * value;
}

std::uint32_t Wrapped(Value value) { return static_cast<std::uint32_t>(std::llrint(value.real())); }

bool AcceptsPart(double expected, double bound, double got, DataType type) {
  if (std::isnan(expected)) return std::isnan(got);
  if (std::isinf(expected)) return got == expected;
  if (std::isinf(got)) return Rounded(type, expected + std::copysign(bound, got)).real() == got;
  return std::abs(got - expected) <= bound;
}

}  // namespace

Reference::Reference(const Product& product, const Operands& operands, std::size_t item)
    : product_(PartOf(product, item)),
      operands_(operands),
      scalars_(product_.Item(0)),
      old_(ViewOf(product_, product.call.d ? Role::kAddend : Role::kC, 0)) {
  const DataType accumulator = autogemm::AccumulatorOf(product.call.output);
  scalars_.alpha = product_.call.k == 0 ? 0.0 : Rounded(accumulator, scalars_.alpha);
  scalars_.beta = Rounded(accumulator, scalars_.beta);
  roundoff_ = autogemm::FormatOf(accumulator).roundoff;
  sum_error_ = autogemm::IsInteger(product.call.input) ? 0 : RelativeSumError(product_, roundoff_);
}

std::vector<InnerProduct> Reference::InnerProducts(const std::vector<std::size_t>& rows,
                                                   const std::vector<std::size_t>& columns) const {
  if (scalars_.alpha == 0.0) return std::vector<InnerProduct>(rows.size() * columns.size());
  const Call& call = product_.call;
  const View a = ViewOf(product_, Role::kA, 0);
  const View b = ViewOf(product_, Role::kB, 0);
  const bool complex = autogemm::IsComplex(call.input);
  const auto dot = autogemm::NeedsFp64(call.input) ? RealDot<long double> : RealDot<double>;

  std::vector<Line> a_rows;
  a_rows.reserve(rows.size());
  for (const std::size_t row : rows) {
    a_rows.push_back(Gather(operands_.a, a.At(row, 0), a.column_step, call.k, call.transpose_a));
  }
  std::vector<InnerProduct> products;
  products.reserve(rows.size() * columns.size());
  for (const std::size_t column : columns) {
    Line for_real = Gather(operands_.b, b.At(0, column), b.row_step, call.k, call.transpose_b);
    const Line for_imaginary = complex ? SplitOffImaginary(for_real) : Line{};
    for (const Line& row : a_rows) {
      const InnerProduct real = dot(row, for_real);
      const InnerProduct imaginary = complex ? dot(row, for_imaginary) : InnerProduct{};
      products.push_back({{real.sum.real(), imaginary.sum.real()}, real.scale + imaginary.scale});
    }
  }
  return products;
}

Expected Reference::Finish(const InnerProduct& inner, std::size_t row, std::size_t column) const {
  const Epilogue& epilogue = product_.epilogue;
  const Array& olds = product_.call.d ? operands_.addend : operands_.c;
  const Value old = scalars_.beta == 0.0 ? 0.0 : olds.Get(old_.At(row, column));
  const auto term = [&](Term which, Value if_none) {
    const TermRun run = RunOf(product_, which);
    return run.length == 0 ? if_none
                           : operands_.Of(which).Get(run.offset + (run.per_row ? row : column));
  };
  const Value bias = term(Term::kBias, 0);

  if (product_.call.output == DataType::kInt32) {
    const auto value =
        static_cast<std::int32_t>(Wrapped(scalars_.alpha) * Wrapped(inner.sum) +
                                  Wrapped(scalars_.beta) * Wrapped(old) + Wrapped(bias));
    return {epilogue.activation == Activation::kRelu ? std::max(value, 0) : value, 0};
  }

  const Value factor = scalars_.alpha == 0.0
                           ? 0.0
                           : scalars_.alpha * (term(Term::kRowScales, 1).real() *
                                               term(Term::kColumnScales, 1).real());
  const double alpha = Magnitude(factor);
  const double addends =
      alpha * Magnitude(inner.sum) + Magnitude(scalars_.beta) * Magnitude(old) + Magnitude(bias);
  Expected expected{Times(factor, inner.sum) + Times(scalars_.beta, old) + bias,
                    alpha * sum_error_ * inner.scale + 8 * roundoff_ * addends};
  if (epilogue.activation != Activation::kNone) {
    // No activation is steeper than 1.13, and OpenCL allows erf 16 units in the last place.
    const autogemm::ActivationFunction& function = autogemm::FunctionOf(epilogue.activation);
    if (!function.is_exact) {
      expected.bound = 1.13 * expected.bound + 32 * roundoff_ * Magnitude(expected.value);
    }
    expected.value = function.apply(expected.value.real());
  }
  const autogemm::Format& output = autogemm::FormatOf(product_.call.output);
  expected.bound += output.roundoff * (Magnitude(expected.value) + expected.bound);
  // Every product may underflow, and so may the result. Arithmetic on subnormals is slow, so the
  // term is left out where it is lost in the rest.
  if (expected.bound < 0x1p-100 || product_.call.output == DataType::kHalf) {
    const double underflow =
        autogemm::FormatOf(autogemm::AccumulatorOf(product_.call.output)).smallest;
    expected.bound += (alpha * static_cast<double>(product_.call.k) + 4) * underflow;
    expected.bound += output.smallest;
  }
  return expected;
}

bool Accepts(const Expected& expected, Value got, DataType type) {
  return AcceptsPart(expected.value.real(), expected.bound, got.real(), type) &&
         (!autogemm::IsComplex(type) ||
          AcceptsPart(expected.value.imag(), expected.bound, got.imag(), type));
}

}  // namespace clgemm::testbed
