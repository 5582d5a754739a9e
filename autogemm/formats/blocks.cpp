#include "autogemm/formats/blocks.hpp"

#include "autogemm/formats/codecs.hpp"
#include "clgemm/types.hpp"

namespace clgemm::autogemm {
namespace {

int UnsignedAt(const std::byte* block, int at) { return std::to_integer<int>(block[at]); }
int SignedAt(const std::byte* block, int at) { return (UnsignedAt(block, at) ^ 128) - 128; }

// Field `index` of a byte that is cut into fields of `bits`.
int FieldAt(const std::byte* block, int at, int bits, int index) {
  return UnsignedAt(block, at) >> bits * index & ((1 << bits) - 1);
}

float Times(const std::byte* half, int whole) {
  return static_cast<float>(CodecOf<Half>::Decode(half).real()) * static_cast<float>(whole);
}

}  // namespace

float WeightOfQ8Block(const std::byte* block, int index) {
  return Times(block, SignedAt(block, 2 + index));
}

float WeightOfQ4Block(const std::byte* block, int index) {
  return Times(block, FieldAt(block, 2 + index % 16, 4, index / 16) - 8);
}

float WeightOfQ4KBlock(const std::byte* block, int index) {
  const int part = index / 32;
  // `which` is 0 for the part's scale and 1 for its minimum.
  const auto six_bits = [&](int which) {
    const int at = 4 + 4 * which + part % 4;
    return part < 4 ? FieldAt(block, at, 6, 0)
                    : FieldAt(block, 12 + part % 4, 4, which) + 16 * FieldAt(block, at, 2, 3);
  };
  const int quant = FieldAt(block, 16 + part / 2 * 32 + index % 32, 4, part % 2);
  return Times(block, six_bits(0) * quant) - Times(block + 2, six_bits(1));
}

float WeightOfQ6KBlock(const std::byte* block, int index) {
  const int half = index / 128;
  const int low = FieldAt(block, 64 * half + index % 64, 4, index / 64 % 2);
  const int high = FieldAt(block, 128 + 32 * half + index % 32, 2, index / 32 % 4);
  return Times(block + 208, SignedAt(block, 192 + index / 16) * (low + 16 * high - 32));
}

void MakeBlock(const BlockFormat& format, std::uint64_t seed, double largest, bool few_bits,
               std::byte* block) {
  for (int at = 0; at < format.bytes; ++at) {
    seed = (seed ^ seed >> 29) * 0x9e3779b97f4a7c15U + 1;
    block[at] = static_cast<std::byte>(seed >> 56);
  }
  for (int at = 0; few_bits && at < format.part_scales.bytes; ++at) {
    block[format.part_scales.at + at] &= std::byte{format.part_scales.few_bits};
  }
  const double scale = largest / format.reach;
  CodecOf<Half>::Encode(scale, block + format.scale_at);
  if (format.has_mins)
    CodecOf<Half>::Encode((few_bits ? 4 : 7.3) * scale, block + format.scale_at + 2);
}

}  // namespace clgemm::autogemm
