#include "library/testbed/check.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

namespace clgemm::testbed {
namespace {

std::vector<std::size_t> FirstIndices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), std::size_t{0});
  return indices;
}

/// The first and the last index, and a random one from each of the even parts between them.
std::vector<std::size_t> SpreadIndices(std::size_t extent, std::size_t count, Random& random) {
  if (extent <= count) return FirstIndices(extent);
  std::vector<std::size_t> indices = {0, extent - 1};
  const std::size_t inner = extent - 2;
  const std::size_t parts = count - 2;
  for (std::size_t part = 0; part < parts; ++part) {
    indices.push_back(random.Between(1 + part * inner / parts, (part + 1) * inner / parts));
  }
  return indices;
}

void CheckItem(const Product& product, const Operands& operands, const Array& result,
               std::size_t item, Verdict& verdict) {
  const Call call = PartOf(product, item).call;
  // Rows of op(A) that are a period apart are equal, whatever the layout; so are op(B)'s columns.
  const std::size_t rows = std::min(call.m, std::max<std::size_t>(operands.a.period(), 1));
  const std::size_t columns = std::min(call.n, std::max<std::size_t>(operands.b.period(), 1));
  const Reference reference(product, operands, item);
  const auto inner = reference.InnerProducts(FirstIndices(rows), FirstIndices(columns));
  const View c = ViewOf(product, Role::kC, item);
  const Storage storage = StorageOf(call, Role::kC);
  const bool column_major = call.layout == Layout::kColumnMajor;
  for (std::size_t line = 0; line < storage.lines; ++line) {
    for (std::size_t i = 0; i < storage.line_length; ++i) {
      const std::size_t row = column_major ? i : line;
      const std::size_t column = column_major ? line : i;
      const Expected expected =
          reference.Finish(inner[row % rows + column % columns * rows], row, column);
      verdict.Judge({item, row, column}, expected, result.Get(c.At(row, column)), call.output);
    }
  }
}

void CheckGuards(const Product& product, const Array& before, const Array& after,
                 Verdict& verdict) {
  std::vector<char> in_window(after.size());
  for (std::size_t item = 0; item < product.call.batch_count; ++item) {
    const Call call = PartOf(product, item).call;
    const Storage storage = StorageOf(call, Role::kC);
    const Matrix<void>& c = MatrixOf(call, Role::kC);
    for (std::size_t line = 0; storage.line_length > 0 && line < storage.lines; ++line) {
      std::fill_n(&in_window[c.offset + line * c.ld], storage.line_length, char{1});
    }
  }
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (in_window[i] != 0) continue;
    if (std::memcmp(before.Element(i), after.Element(i), after.element_size()) == 0) continue;
    if (verdict.guards_changed++ == 0) verdict.first_guard = i;
  }
}

}  // namespace

void Verdict::Judge(const Position& position, const Expected& expected, Value got, DataType type) {
  constexpr std::size_t kMismatchesKept = 4;
  ++checked;
  const Value error = got - expected.value;
  const double error_square = error.real() * error.real() + error.imag() * error.imag();
  if (std::isfinite(error_square)) {
    error_squares += error_square;
    value_squares += expected.value.real() * expected.value.real() +
                     expected.value.imag() * expected.value.imag();
  }
  if (Accepts(expected, got, type)) return;
  if (++wrong <= kMismatchesKept) first_wrong.push_back({position, expected, got});
  if (std::isnan(got.real()) || std::isnan(got.imag())) ++wrong_nans;
  wrong_items.insert(position.item);
  wrong_rows.insert(position.row);
  wrong_columns.insert(position.column);
}

double Verdict::RelativeError() const {
  return error_squares == 0 ? 0 : std::sqrt(error_squares / value_squares);
}

Verdict CheckAll(const Product& product, const Operands& operands, const Array& result) {
  Verdict verdict;
  for (std::size_t item = 0; item < product.call.batch_count; ++item) {
    CheckItem(product, operands, result, item, verdict);
  }
  CheckGuards(product, operands.c, result, verdict);
  return verdict;
}

SampledCheck::SampledCheck(const Product& product, const Operands& operands, std::uint64_t seed)
    : type_(product.call.output) {
  constexpr double kMultiplications = 8e6;
  constexpr std::size_t kMostItems = 6;
  const Call& call = product.call;
  Random random(seed);
  const std::vector<std::size_t> items = SpreadIndices(call.batch_count, kMostItems, random);
  const auto depth = static_cast<double>(call.k * items.size() + 1);
  const auto side =
      static_cast<std::size_t>(std::clamp(std::sqrt(kMultiplications / depth), 6.0, 64.0));
  for (const std::size_t item : items) {
    const Call part = PartOf(product, item).call;
    const std::vector<std::size_t> rows = SpreadIndices(part.m, side, random);
    const std::vector<std::size_t> columns = SpreadIndices(part.n, side, random);
    const Reference reference(product, operands, item);
    const std::vector<InnerProduct> inner = reference.InnerProducts(rows, columns);
    const View c = ViewOf(product, Role::kC, item);
    for (std::size_t i = 0; i < inner.size(); ++i) {
      const std::size_t row = rows[i % rows.size()];
      const std::size_t column = columns[i / rows.size()];
      samples_.push_back(
          {c.At(row, column), {item, row, column}, reference.Finish(inner[i], row, column)});
    }
  }
  std::ranges::sort(samples_, {}, &Sample::index);
}

Verdict SampledCheck::Check(const ReadOutput& read, double slack) const {
  constexpr std::size_t kLongestRead = 16384;
  Verdict verdict;
  for (auto first = samples_.begin(); first != samples_.end();) {
    const std::size_t start = first->index;
    const auto last = std::find_if(first, samples_.end(), [&](const Sample& next) {
      return next.index - start >= kLongestRead;
    });
    Array run(type_, std::prev(last)->index - start + 1);
    read(start * run.element_size(), run.bytes());
    for (; first != last; ++first) {
      verdict.Judge(first->position, {first->expected.value, first->expected.bound + slack},
                    run.Get(first->index - start), type_);
    }
  }
  return verdict;
}

}  // namespace clgemm::testbed
