// The process in which candidates are built and run, so that a crash or a hang costs only it.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "library/tuner/search/runner.hpp"

namespace clgemm::tuner {

// What a worker says besides its results.
inline constexpr std::string_view kReadyLine = "ready";      ///< It has a context.
inline constexpr std::string_view kRunningLine = "running";  ///< Kernels are about to be launched.
inline constexpr std::string_view kSpentLine = "spent";      ///< Its context no longer works.

/// Answers each request on standard input with a result on standard output, until the input ends.
/// Returns the exit code.
int ServeRequests(std::string_view device_selector);

/// Checks the request's kernels against a reference on the host: on the call itself with beta 0,
/// and on a ragged one with another beta, both with offsets. Calls `on_running` once all is built.
/// Says what was wrong, if anything; throws as Gemm does.
std::optional<std::string> Verify(cl_command_queue queue, const Space& space,
                                  const Request& request, const std::function<void()>& on_running);

inline Options WithVariant(Options options, const Request& request) {
  options.variant = autogemm::ToString(request.variant);
  return options;
}

/// The host's steady clock. Devices' own timestamps are never used: some drivers report nonsense,
/// and they leave out the launches that users pay for.
class Stopwatch {
 public:
  double Seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace clgemm::tuner
