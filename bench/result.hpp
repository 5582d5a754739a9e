// What a run of the benchmark found: plain data, from which the table and the JSON are made.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "autogemm/model/device_traits.hpp"
#include "bench/timing.hpp"
#include "bench/workload.hpp"

namespace clgemm::bench {

// The names of engines. A forced variant's is "#1", "#2" and so on.
inline constexpr std::string_view kClgemm = "clgemm";
inline constexpr std::string_view kCublas = "cuBLAS";
inline constexpr std::string_view kCublasLt = "cuBLASLt";
inline constexpr std::string_view kCublasXt = "cuBLASXt";
inline constexpr std::string_view kOpenBlas = "OpenBLAS";
inline constexpr std::string_view kClblast = "CLBlast";
inline constexpr std::string_view kEmptyKernel = "empty kernel";

inline bool IsForcedVariant(std::string_view engine) { return engine.starts_with('#'); }

/// An NVIDIA GPU that the test layer passes off as one that nobody knows; see docs/benchmarking.md.
inline bool HidesItsMaker(const autogemm::DeviceTraits& device) {
  return device.vendor.starts_with("NVIDIA") && device.name == "A GPU";
}

/// Starts Measurement::fault for a result outside the error bound.
inline constexpr std::string_view kWrongResultFault = "WRONG RESULT";
inline constexpr std::string_view kTooLargeFault = "a matrix is larger than any buffer";

/// A call that holds the host for longer than this is a stall.
inline constexpr double kStallSeconds = 0.05;

struct Stalls {
  std::size_t count = 0;
  double longest_call_seconds = 0;
};

struct Measurement {
  std::string engine{};
  std::string variant{};  ///< Only for clgemm, and for a peer that has several ways.
  Timing timing{};
  double error = 0;     ///< Against the reference, in the Frobenius norm over the checked elements.
  std::string fault{};  ///< Why there is no timing: a refusal or a wrong result.
  std::optional<Stalls> stalls{};      ///< Only for a program.
  std::optional<Settling> settling{};  ///< Only for a process that kept running from empty caches.
  /// Of one call among many that are queued before one wait. Only where calls are short.
  std::optional<double> queued_seconds{};

  double QueuedSeconds() const { return queued_seconds.value_or(timing.seconds); }
};

struct Result {
  Workload workload{};
  std::size_t operand_sets = 1;  ///< That were used in turn.
  std::vector<Measurement> measurements{};

  /// Null unless the engine was timed.
  const Measurement* Find(std::string_view engine) const;
  /// The peer's time over the engine's, so that more than 1 is a win; empty unless both were timed.
  std::optional<double> Ratio(std::string_view peer, std::string_view engine = kClgemm) const;
  /// The same for queued calls.
  std::optional<double> QueuedRatio(std::string_view peer) const;
  /// Empty for a time that is no rate of multiplying.
  std::optional<double> Tflops(const Measurement& measurement) const;
};

struct EngineInfo {
  std::string name;
  std::string description;  ///< Its version and settings.
};

struct Report {
  std::string command{};
  autogemm::DeviceTraits device{};
  std::uint64_t seed = 0;
  std::vector<EngineInfo> engines{};
  std::vector<std::string> notes{};  ///< Why a peer is absent.
  std::vector<Result> results{};
  bool whole_sets = true;  ///< False if workloads were left out, so that targets cannot be judged.
};

/// Empty if `values` is.
std::optional<double> GeometricMean(const std::vector<double>& values);

}  // namespace clgemm::bench
