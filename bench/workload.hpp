// What the benchmark measures: the named sets, shape files and single shapes, as products.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "library/testbed/product.hpp"
#include "library/testbed/random.hpp"

namespace clgemm::bench {

inline constexpr std::string_view kLaunchSet = "launch";
inline constexpr std::string_view kFirstCallSet = "first-call";
inline constexpr std::string_view kAccuracySet = "accuracy";

/// Column-major and dense, with alpha 1 and a beta of 0 or 1.
struct Workload {
  std::string set{};
  std::string section{};
  testbed::Product product{};
  testbed::Distribution data = testbed::Distribution::kNormal;

  /// "float", "float split", "half:float".
  std::string TypeText() const;
  /// "NT".
  std::string TransposeText() const;
  /// "bias+relu", or empty.
  std::string EpilogueText() const;
  /// "96*512x512x64 TN", then the epilogue or what else tells it from the rest of its set.
  std::string ShapeText() const;
  /// "gpu/float/4096x4096x4096 NN".
  std::string Name() const;
  double Flops() const;
};

struct TypePair {
  DataType input = DataType::kFloat;
  DataType output = DataType::kFloat;
};

/// "half", or "half:float" for another output. Throws std::invalid_argument.
TypePair ParseTypePair(std::string_view text);

struct Selection {
  /// Each is the name of a set, a shape file or a shape. None means gpu or cpu, as the device is.
  std::vector<std::string> sources{};
  std::vector<TypePair> types{TypePair{}};
  /// For float. None means fp32, and every mode in the accuracy set.
  std::vector<MathMode> modes{};
  std::uint64_t seed = 1;  ///< Of the random set.
  bool on_gpu = false;
};

/// In order of source, then of type. Throws std::invalid_argument for a source that is not valid.
std::vector<Workload> MakeWorkloads(const Selection& selection);

/// A file of bench/ that is compiled in, such as "shapes/gpu.txt"; empty if there is none.
std::string_view BuiltInFile(std::string_view path);

}  // namespace clgemm::bench
