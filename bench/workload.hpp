// What the benchmark measures: the named sets, shape files, single shapes and programs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "autogemm/model/device_traits.hpp"
#include "bench/programs/streams.hpp"
#include "library/testbed/product.hpp"
#include "library/testbed/random.hpp"

namespace clgemm::bench {

inline constexpr std::string_view kLaunchSet = "launch";
inline constexpr std::string_view kFirstCallSet = "first-call";
inline constexpr std::string_view kAccuracySet = "accuracy";
inline constexpr std::string_view kEmulatedSet = "emulated";
inline constexpr std::string_view kRandomLargeSet = "random-large";
inline constexpr std::string_view kQuantisedSet = "quantised";
inline constexpr std::string_view kProgramsSet = "programs";
inline constexpr std::string_view kNewShapesSet = "new-shapes";
inline constexpr std::string_view kSetNames =
    "gpu, cpu, random, random-large, untuned, batched, fused, experts, accumulate, emulated, "
    "quantised, "
    "fp8, launch, first-call, programs, "
    "new-shapes, routines, host and accuracy";

// A program is one workload for each of these sections, in this order.
inline constexpr std::string_view kSteadyState = "steady state";
inline constexpr std::string_view kEmptyCaches = "empty caches";
inline constexpr std::string_view kFilledCaches = "filled caches";

/// The last calls of a workload of kNewShapesSet, whose median counts.
inline constexpr std::ptrdiff_t kTimedNewShapes = 1000;

/// A product or a program. Calls are column-major, but for groups.
struct Workload {
  std::string set{};
  std::string section{};
  testbed::Product product{};  ///< Of a program, its first call.
  testbed::Distribution data = testbed::Distribution::kNormal;
  std::int64_t count = 1;  ///< How often a recorded program made the call.
  std::string program{};
  std::shared_ptr<const Stream> calls{};  ///< Only for a program; its workloads share them.

  Stream Calls() const { return calls ? *calls : Stream{product}; }
  bool NeedsFreshProcess() const { return calls && section != kSteadyState; }

  /// What a peer runs. None takes mixed inputs, so it gets the weights in the other input's type.
  Workload ForPeers() const;

  /// "float", "float split", "half:float".
  std::string TypeText() const;
  /// "NT".
  std::string TransposeText() const;
  /// "bias+relu", or empty.
  std::string EpilogueText() const;
  /// "96*512x512x64 TN", then the epilogue or what else tells it from the rest of its set; or
  /// "transformer empty caches".
  std::string ShapeText() const;
  /// "gpu/float/4096x4096x4096 NN".
  std::string Name() const;
  double Flops() const;
};

struct TypePair {
  autogemm::InputTypes input{};
  DataType output = DataType::kFloat;
};

/// "half", or "half:float" for another output. Throws std::invalid_argument.
TypePair ParseTypePair(std::string_view text);

struct Selection {
  /// Each is the name of a set, a shape file or a shape. None means gpu or cpu, as the device is.
  std::vector<std::string> sources{};
  std::vector<TypePair> types{TypePair{}};
  /// For the types that have them. None means fp32, and every mode in the accuracy set.
  std::vector<MathMode> modes{};
  std::uint64_t seed = 1;  ///< Of random shapes and lengths.
  bool on_gpu = false;
  bool has_fp64 = true;
  std::vector<std::string> played_files{};  ///< Shape files to play as programs.
};

/// In order of source, then of type. Throws std::invalid_argument for a source that is not valid.
std::vector<Workload> MakeWorkloads(const Selection& selection);

inline std::size_t MostBufferBytes(const autogemm::DeviceTraits& device) {
  return static_cast<std::size_t>(device.max_allocation_bytes);
}

/// Whether each of the call's matrices fits one buffer.
bool FitsBuffers(const Call& call, std::size_t most_buffer_bytes);

/// A file of bench/ that is compiled in, such as "shapes/gpu.txt"; empty if there is none.
std::string_view BuiltInFile(std::string_view path);

}  // namespace clgemm::bench
