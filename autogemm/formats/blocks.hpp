// GGUF's blocks of quantised weights, on the host. The folder `blocks` is the kernels' half.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clgemm::autogemm {

struct BlockFormat {
  int length;  ///< In weights.
  int bytes;
  /// The block's weight of this index, in the float arithmetic that defines it.
  float (*weight)(const std::byte* block, int index);

  // What MakeBlock has to know.
  int reach;      ///< No weight is more than so many times the block's scale.
  int scale_at;   ///< That scale, a half.
  bool has_mins;  ///< Another half follows it, which scales what is subtracted.
  /// The bytes with the integer scales of the block's parts, and the bits of them that may be set
  /// while each weight still fits a bfloat16.
  struct {
    int at = 0;
    int bytes = 0;
    std::uint8_t few_bits = 0;
  } part_scales{};
};

float WeightOfQ8Block(const std::byte* block, int index);
float WeightOfQ4Block(const std::byte* block, int index);
float WeightOfQ4KBlock(const std::byte* block, int index);
float WeightOfQ6KBlock(const std::byte* block, int index);

inline constexpr BlockFormat kQ8Blocks{32, 34, WeightOfQ8Block, 128, 0, false};
inline constexpr BlockFormat kQ4Blocks{32, 18, WeightOfQ4Block, 8, 0, false};
inline constexpr BlockFormat kQ4KBlocks{256, 144, WeightOfQ4KBlock, 1024, 0, true, {4, 12, 0xcc}};
inline constexpr BlockFormat kQ6KBlocks{256, 210,   WeightOfQ6KBlock, 4096,
                                        208, false, {192, 16, 0xe0}};

/// Writes a block of random weights of up to `largest`, for proofs and tests. If `few_bits` is set
/// and `largest` is a power of two, every type that a weight is decoded into holds them exactly.
void MakeBlock(const BlockFormat& format, std::uint64_t seed, double largest, bool few_bits,
               std::byte* block);

}  // namespace clgemm::autogemm
