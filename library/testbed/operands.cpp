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

std::size_t BiasEnd(const Product& product) {
  return product.epilogue.bias_offset + product.BiasLength();
}

Array Poisoned(DataType type, std::size_t size) {
  Array array(type, size);
  for (std::size_t i = 0; i < size; ++i) array.Set(i, kPoison);
  if (autogemm::IsBlocks(type)) std::ranges::fill(array.bytes(), std::byte{0xff});
  return array;
}

template <typename Generate>
void FillWindow(const Product& product, Role role, std::size_t item, Array& array,
                const Generate& generate) {
  const Storage storage = StorageOf(product.call, role);
  const std::size_t start = ViewOf(product, role, item).start;
  const std::size_t ld = MatrixOf(product.call, role).ld;
  for (std::size_t line = 0; line < storage.lines; ++line) {
    for (std::size_t i = 0; i < storage.line_length; ++i) {
      array.Set(start + line * ld + i, generate());
    }
  }
}

void FillInput(const Product& product, Role role, std::size_t item, Array& array,
               Distribution distribution, Random& random) {
  const autogemm::BlockFormat* format = autogemm::FormatOf(array.type()).blocks;
  if (format == nullptr) {
    return FillWindow(product, role, item, array,
                      [&] { return RandomValue(array.type(), distribution, random); });
  }
  const Storage storage = StorageOf(product.call, role);
  for (std::size_t line = 0; line < storage.lines; ++line) {
    const std::size_t start =
        ViewOf(product, role, item).start + line * MatrixOf(product.call, role).ld;
    for (std::size_t i = 0; i < storage.line_length; i += static_cast<std::size_t>(format->bytes)) {
      const double largest = random.Pick({-1, 1}) * (0.5 + 3.5 * random.Uniform());
      MakeBlock(*format, random.Bits(), largest, /*few_bits=*/false, &array.bytes()[start + i]);
    }
  }
}

bool ReadsC(const Product& product) {
  if (product.items.empty()) return product.call.beta != 0.0;
  return std::ranges::any_of(product.items, [](const auto& item) { return item.beta != 0.0; });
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
      Poisoned(call.output, std::max<std::size_t>(BiasEnd(product) + tail, 1))};
  for (std::size_t item = 0; item < call.batch_count; ++item) {
    if (product.Item(item).alpha != 0.0) {
      FillInput(product, Role::kA, item, operands.a, distribution, random);
      FillInput(product, Role::kB, item, operands.b, distribution, random);
    }
    if (product.Item(item).beta == 0.0) {
      FillWindow(product, Role::kC, item, operands.c, [] { return kPoison; });
    }
  }
  for (std::size_t i = product.epilogue.bias_offset; i < BiasEnd(product); ++i) {
    operands.bias.Set(i, RandomValue(call.output, distribution, random));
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
  const Array c = ReadsC(product)
                      ? RandomArray(output, kOutputPeriod, Distribution::kNormal, random)
                      : Poisoned(output, kOutputPeriod);
  return {a_.Resized(BufferSize(product, Role::kA)), b_.Resized(BufferSize(product, Role::kB)),
          c.Resized(BufferSize(product, Role::kC)),
          RandomArray(output, BiasEnd(product) + 1, Distribution::kNormal, random)};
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
