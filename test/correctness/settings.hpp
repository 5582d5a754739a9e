// How much the correctness suite does, from the environment and the kind of device.
#pragma once

#include <cstdint>
#include <string>

namespace clgemm::test {

struct Settings {
  /// CLGEMM_TEST_SEED. The same seed and device give the same cases.
  std::uint64_t seed = 1;
  /// CLGEMM_TEST_CASES: configurations for each family and type. Each costs a compilation, and
  /// solves about ten problems.
  std::uint64_t cases = 1;
  /// Without a GPU and without CLGEMM_TEST_CASES, cases that mostly repeat others are left out.
  bool quick = false;
  /// CLGEMM_TEST_MAX_WORK: multiply-adds in the largest random problem. Lower it for a simulator.
  double max_work = 0;
  /// CLGEMM_TEST_HEAVY: the tests of huge matrices and of many launches. On by default on a GPU.
  bool heavy = false;
  /// CLGEMM_TEST_VARIANT: tested in place of its family's sampled configurations.
  std::string variant{};
  /// CLGEMM_TEST_VERBOSE: prints each problem before it runs, for faults that end the process.
  bool verbose = false;
};

/// Throws std::invalid_argument for a value that is no number.
const Settings& GetSettings();

inline constexpr const char* kNotInQuickRun =
    "left out of the quick run; CLGEMM_TEST_CASES=1 runs it";
inline constexpr const char* kNotHeavy = "it is meant for a GPU; CLGEMM_TEST_HEAVY=1 runs it here";

}  // namespace clgemm::test
