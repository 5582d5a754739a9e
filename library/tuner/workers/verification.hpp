// Checks the kernels that a variant runs for a problem against a reference on the host.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "library/testbed/device_operands.hpp"
#include "library/tuner/search/space.hpp"

namespace clgemm::tuner {

class Verifier {
 public:
  Verifier(cl_command_queue queue, const Space& space) : queue_(queue), space_(space) {}

  /// Runs the problem itself and a ragged one, both with offsets and a beta that is not 0. Calls
  /// `on_running` once all is built. Says what was wrong, if anything; throws as Gemm does.
  std::optional<std::string> Verify(const database::EntryKey& key, const autogemm::Variant& variant,
                                    const std::function<void()>& on_running);

 private:
  std::optional<autogemm::Problem> RaggedProblem(const database::EntryKey& key,
                                                 const autogemm::Variant& variant) const;
  testbed::Verdict Check(const testbed::Product& product, const Options& options);

  cl_command_queue queue_;
  const Space& space_;
  std::map<DataType, testbed::OperandPool> pools_;
};

}  // namespace clgemm::tuner
