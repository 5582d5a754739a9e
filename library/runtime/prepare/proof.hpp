// Catches miscompiled kernels before they touch the caller's data.
#pragma once

#include <functional>
#include <future>
#include <vector>

#include "clgemm/call.hpp"
#include "library/runtime/prepare/kernels.hpp"
#include "library/select/ladder.hpp"

namespace clgemm::runtime {

/// A private context for one proof.
class ProofContext {
 public:
  /// If `early`, another thread makes it meanwhile: on NVIDIA's driver that takes a third as long
  /// as a build. Otherwise it is made when it is taken.
  ProofContext(cl_device_id device, bool early)
      : context_(std::async(early ? std::launch::async | kLater : kLater, opencl::CreateContext,
                            device)) {}

  /// Throws clgemm::Error if the driver gives none.
  opencl::Context Take() { return context_.get(); }

 private:
  static constexpr std::launch kLater = std::launch::deferred;
  std::future<opencl::Context> context_;
};

/// Returns if the rung's kernels, `built`, give the known answers to its small problems. They run
/// on a queue of their own and, since a faulting kernel poisons its context, in a private context
/// where the driver gives one. The verdict is kept for as long as the binaries and the driver stay
/// the same. Throws clgemm::Error: kWrongResult, or the driver's code if the proof could not run.
void Prove(Kernels& kernels, const select::Rung& rung, const KernelList& built, PastFailures past,
           ProofContext context);

/// A plan of one kernel that is no product's, its operands, and what C must then hold.
struct Example {
  const char* name;
  autogemm::Plan plan;
  AnyScalar alpha;
  AnyScalar beta;
  std::vector<AnyScalar> a;
  std::vector<AnyScalar> b;
  std::vector<AnyScalar> c;
  std::vector<AnyScalar> answer;
  bool answer_is_index = false;  ///< A 32-bit integer, whatever the operands' type.
};

/// Prove for such a kernel, whose operands have `type`. The examples are made only if needed.
void ProveByExamples(Kernels& kernels, const autogemm::KernelSpec& spec,
                     const std::shared_ptr<CompiledKernel>& built, PastFailures past, DataType type,
                     const std::function<std::vector<Example>()>& examples);

}  // namespace clgemm::runtime
