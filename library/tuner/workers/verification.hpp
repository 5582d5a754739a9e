// Checks the kernels that a variant runs for a problem against a reference on the host.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "library/testbed/device_operands.hpp"
#include "library/tuner/search/runner.hpp"

namespace clgemm::tuner {

inline Options WithVariant(Options options, const Request& request) {
  options.variant = autogemm::ToString(request.variant);
  return options;
}

class Verifier {
 public:
  Verifier(cl_command_queue queue, const Space& space) : queue_(queue), space_(space) {}

  /// Runs the call itself with beta 0, and a ragged one with another beta, both with offsets. Calls
  /// `on_running` once all is built. Says what was wrong, if anything; throws as Gemm does.
  std::optional<std::string> Verify(const Request& request,
                                    const std::function<void()>& on_running);

 private:
  testbed::Product RaggedProduct(const Request& request) const;

  cl_command_queue queue_;
  const Space& space_;
  std::map<autogemm::InputTypes, testbed::OperandPool> pools_;
};

}  // namespace clgemm::tuner
