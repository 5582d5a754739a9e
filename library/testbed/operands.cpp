#include "library/testbed/operands.hpp"

#include <algorithm>
#include <limits>

namespace clgemm::testbed {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr Value kPoison{kNan, kNan};

/// Never 0, since OpenCL has no empty buffers.
std::size_t BufferSize(const Product& product, Role role, std::size_t tail = 0) {
  return std::max<std::size_t>(ExtentOf(product, role) + tail, 1);
}

/// Kernels always take a bias, so it is there even if nothing reads it.
bool HasBuffer(const Product& product, Term term) {
  return term == Term::kBias ||
         (term == Term::kRowScales ? product.epilogue.row_scales : product.epilogue.column_scales);
}

Array CountsOf(const Product& product) {
  if (product.row_counts.empty()) return {};
  const std::size_t offset = product.call.row_counts.value_or(RowCounts{}).offset;
  Array counts(DataType::kInt32, offset + product.row_counts.size());
  for (std::size_t i = offset; i < counts.size(); ++i)
    counts.Set(i, product.row_counts[i - offset]);
  return counts;
}

Array Poisoned(DataType type, std::size_t size) {
  Array array(type, size);
  for (std::size_t i = 0; i < size; ++i) array.Set(i, kPoison);
  if (autogemm::IsBlocks(type)) std::ranges::fill(array.bytes(), std::byte{0xff});
  return array;
}

template <typename Generate>
void FillWindow(const Product& part, Role role, Array& array, const Generate& generate) {
  const Storage storage = StorageOf(part.call, role);
  const std::size_t start = MatrixOf(part.call, role).offset;
  const std::size_t ld = MatrixOf(part.call, role).ld;
  for (std::size_t line = 0; line < storage.lines; ++line) {
    for (std::size_t i = 0; i < storage.line_length; ++i) {
      array.Set(start + line * ld + i, generate());
    }
  }
}

void FillInput(const Product& part, Role role, Array& array, Distribution distribution,
               Random& random) {
  const autogemm::BlockFormat* format = autogemm::FormatOf(array.type()).blocks;
  if (format == nullptr) {
    return FillWindow(part, role, array,
                      [&] { return RandomValue(array.type(), distribution, random); });
  }
  const Storage storage = StorageOf(part.call, role);
  for (std::size_t line = 0; line < storage.lines; ++line) {
    const std::size_t start =
        MatrixOf(part.call, role).offset + line * MatrixOf(part.call, role).ld;
    for (std::size_t i = 0; i < storage.line_length; i += static_cast<std::size_t>(format->bytes)) {
      const double largest = random.Pick({-1, 1}) * (0.5 + 3.5 * random.Uniform());
      MakeBlock(*format, random.Bits(), largest, /*few_bits=*/false, &array.bytes()[start + i]);
    }
  }
}

bool ReadsC(const Product& product) {
  if (product.items.empty() && product.groups.empty()) return product.call.beta != 0.0;
  const auto reads = [](const auto& item) { return item.beta != 0.0; };
  return std::ranges::any_of(product.items, reads) || std::ranges::any_of(product.groups, reads);
}

}  // namespace

Operands RandomOperands(const Product& product, std::uint64_t seed, Distribution distribution,
                        std::size_t tail) {
  const Call& call = product.call;
  Random random(seed);
  Operands operands{
      Poisoned(call.input, BufferSize(product, Role::kA, tail)),
      Poisoned(TypeOf(call, Role::kB), BufferSize(product, Role::kB, tail)),
      RandomArray(call.output, BufferSize(product, Role::kC, tail), distribution, random),
      {}};
  for (const Term term : kTerms) {
    if (!HasBuffer(product, term)) continue;
    operands.Of(term) = Poisoned(RunOf(product, term).type,
                                 std::max<std::size_t>(ExtentOf(product, term) + tail, 1));
  }
  if (call.d) operands.addend = Poisoned(call.output, BufferSize(product, Role::kAddend, tail));
  operands.row_counts = CountsOf(product);
  for (std::size_t item = 0; item < call.batch_count; ++item) {
    const Product part = PartOf(product, item);
    if (part.call.alpha != 0.0) {
      FillInput(part, Role::kA, operands.a, distribution, random);
      FillInput(part, Role::kB, operands.b, distribution, random);
    }
    if (part.call.beta == 0.0 || call.d)
      FillWindow(part, Role::kC, operands.c, [] { return kPoison; });
    if (part.call.beta != 0.0 && call.d) {
      FillWindow(part, Role::kAddend, operands.addend,
                 [&] { return RandomValue(call.output, distribution, random); });
    }
    for (const Term term : kTerms) {
      const TermRun run = RunOf(part, term);
      const bool is_bias = term == Term::kBias;
      for (std::size_t i = 0; i < run.length && (is_bias || part.call.alpha != 0.0); ++i) {
        operands.Of(term).Set(
            run.offset + i,
            RandomValue(run.type, is_bias ? distribution : Distribution::kNormal, random));
      }
    }
  }
  return operands;
}

OperandPool::OperandPool(autogemm::InputTypes types, std::uint64_t seed, Distribution distribution,
                         Periods periods)
    : seed_(seed) {
  Random random(seed);
  a_ = RandomArray(types.a, periods == Periods::kLong ? 2097143 : 61, distribution, random);
  b_ = RandomArray(types.b, periods == Periods::kLong ? 2097133 : 67, distribution, random);
}

Operands OperandPool::For(const Product& product) const {
  constexpr std::size_t kOutputPeriod = 8191;
  const DataType output = product.call.output;
  Random random(~seed_);
  const Array poison = Poisoned(output, kOutputPeriod);
  const Array old =
      ReadsC(product) ? RandomArray(output, kOutputPeriod, Distribution::kNormal, random) : poison;
  Operands operands{a_.Resized(BufferSize(product, Role::kA)),
                    b_.Resized(BufferSize(product, Role::kB)),
                    (product.call.d ? poison : old).Resized(BufferSize(product, Role::kC)),
                    {}};
  for (const Term term : kTerms) {
    if (!HasBuffer(product, term)) continue;
    operands.Of(term) = RandomArray(RunOf(product, term).type, ExtentOf(product, term) + 1,
                                    Distribution::kNormal, random);
  }
  if (product.call.d) operands.addend = old.Resized(BufferSize(product, Role::kAddend));
  operands.row_counts = CountsOf(product);
  return operands;
}

std::size_t RotationCount(const Product& product, std::int64_t reported_cache_bytes) {
  constexpr std::size_t kWidestBandwidthBound = 128;
  constexpr std::size_t kLaunchBoundBytes = std::size_t{1} << 20;
  // NVIDIA's driver reports the first-level caches, and not the 50 MB behind them.
  constexpr std::int64_t kLeastCacheBytes = std::int64_t{64} << 20;
  constexpr std::int64_t kMostCacheBytes = std::int64_t{256} << 20;

  const Call& call = product.call;
  std::size_t bytes = 0;
  for (const Role role : kRoles) {
    const int size = autogemm::SizeOf(TypeOf(call, role));
    bytes += ExtentOf(product, role) * static_cast<std::size_t>(size);
  }
  if (std::min({call.m, call.n, call.k}) > kWidestBandwidthBound || bytes < kLaunchBoundBytes) {
    return 1;
  }
  const std::int64_t cache = std::clamp(reported_cache_bytes, kLeastCacheBytes, kMostCacheBytes);
  return static_cast<std::size_t>(2 * cache - 1) / bytes + 1;
}

}  // namespace clgemm::testbed
