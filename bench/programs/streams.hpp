// The calls that real programs make, in order. Their shapes change from call to call.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "library/testbed/product.hpp"

namespace clgemm::bench {

using Stream = std::vector<testbed::Product>;

struct Program {
  std::string name;
  Stream calls;  ///< Never empty, and all of one type.
};

/// A transformer layer on prompts, decoding, a training step and a blocked LU, grouped by type.
/// Devices other than GPUs get smaller ones, and none in half.
std::vector<Program> BuiltInPrograms(bool on_gpu, std::uint64_t seed);

/// `count` small float products, no two of one shape.
Stream NewShapes(std::size_t count, std::uint64_t seed);

struct CountedCall {
  testbed::Product product;
  std::int64_t count = 1;
};

inline constexpr std::size_t kMostRecordedCalls = 20000;

/// A record keeps counts but no order, so its rows take turns until each has had its count. Counts
/// that add up to more than kMostRecordedCalls are scaled down, but every row is played.
Stream Interleave(const std::vector<CountedCall>& rows);

}  // namespace clgemm::bench
