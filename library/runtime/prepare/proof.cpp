#include "library/runtime/prepare/proof.hpp"

#include <fmt/core.h>

#include <map>

#include "library/opencl/info.hpp"
#include "library/runtime/prepare/known_answer.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Plan;
using autogemm::Problem;
using autogemm::Slot;

// A queue, and a plan's kernels in its context.
class ProvingGround {
 public:
  ProvingGround(Kernels& source, const Plan& plan, const KernelList& kernels) : plan_(plan) {
    cl_device_id device = source.Place().device;
    try {
      // The binaries that were just built are loaded again; nothing is compiled twice.
      context_ = opencl::CreateContext(device);
      std::map<const CompiledKernel*, std::shared_ptr<CompiledKernel>> copies;
      for (std::size_t index = 0; index < kernels.size(); ++index) {
        auto& copy = copies[kernels[index].get()];
        if (copy == nullptr) {
          copy = source.GetCompiler().Load({context_.get(), device}, plan.launches[index].kernel,
                                           kernels[index]->key);
        }
        kernels_.push_back(copy);
      }
      queue_ = opencl::CreateQueue(context_.get(), device);
    } catch (const Error& error) {
      Log(LogLevel::kInfo,
          fmt::format("a proof runs in the caller's context, for want of another: {}",
                      error.what()));
      kernels_ = kernels;
      context_ = opencl::Retain(source.Place().context);
      queue_ = opencl::CreateQueue(context_.get(), device);
    }
  }
  ProvingGround(const ProvingGround&) = delete;
  ProvingGround& operator=(const ProvingGround&) = delete;
  ~ProvingGround() { clFinish(queue_.get()); }  // A plan may have been refused midway.

  std::optional<std::string> FindFault(const Problem& problem, bool reads_c) const {
    const KnownAnswer answer(problem, reads_c);
    const DataType accumulator = autogemm::AccumulatorOf(problem.InputType());
    Bindings bindings{.accumulator = accumulator,
                      .alpha = EncodeScalar(accumulator, answer.Alpha()),
                      .beta = EncodeScalar(accumulator, answer.Beta())};
    const std::vector garbage(static_cast<std::size_t>(plan_.scratch_bytes), std::byte{0xff});
    std::array<opencl::Buffer, autogemm::kSlotCount> buffers;
    for (std::size_t index = 0; index < buffers.size(); ++index) {
      const auto slot = static_cast<Slot>(index);
      const auto contents = slot == Slot::kScratch ? std::span(garbage) : answer.Contents(slot);
      if (contents.empty()) continue;
      buffers[index] = opencl::CreateBuffer(context_.get(), contents.size(), contents.data());
      bindings.buffers[index] = buffers[index].get();
    }
    for (std::size_t index = 0; index < kernels_.size(); ++index) {
      kernels_[index]->Enqueue(queue_.get(), plan_.launches[index], bindings, {}, nullptr);
    }
    std::vector<std::byte> result(answer.Contents(Slot::kC).size());
    opencl::Check(clEnqueueReadBuffer(queue_.get(), bindings.Buffer(Slot::kC), CL_TRUE, 0,
                                      result.size(), result.data(), 0, nullptr, nullptr),
                  "clEnqueueReadBuffer");
    return answer.FindFault(result);
  }

 private:
  const Plan& plan_;
  opencl::Context context_;
  opencl::Queue queue_;
  KernelList kernels_;
};

std::optional<std::string> FindFault(Kernels& source, const Problem& problem, const Plan& plan,
                                     const KernelList& kernels) {
  try {
    const ProvingGround ground(source, plan, kernels);
    std::optional<std::string> fault = ground.FindFault(problem, true);
    return fault ? fault : ground.FindFault(problem, false);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("in its proof, {}", error.what()));
  }
}

void ProvePlan(Kernels& source, const std::string& variant, const Problem& problem,
               const Plan& plan, PastFailures past) {
  Compiler& compiler = source.GetCompiler();
  const KernelList kernels = source.For({&plan, 1}, past);
  // Parameters that only shape the launches leave no trace in the binaries.
  std::vector<cache::Key> keys = {cache::MakeKey(variant, "", compiler.Device())};
  for (const auto& kernel : kernels) keys.push_back(kernel->binary_key);
  const cache::Key key = cache::CombineKeys(keys);
  if (compiler.VerdictOf(key) == cache::Verdict::kRight) return;

  const std::scoped_lock lock(compiler.proving);
  const cache::Verdict known = compiler.VerdictOf(key);
  if (known == cache::Verdict::kRight) return;
  if (known == cache::Verdict::kWrong && past == PastFailures::kBelieve) {
    throw Error(kWrongResult, "it has failed its proof on this driver before");
  }
  const std::optional<std::string> fault = FindFault(source, problem, plan, kernels);
  const std::string subject = fmt::format("{} for {}", variant, Describe(problem));
  compiler.StoreVerdict(key, fault ? cache::Verdict::kWrong : cache::Verdict::kRight,
                        "proof of " + subject);
  if (!fault) return Log(LogLevel::kInfo, "proved " + subject);
  if (past == PastFailures::kRetry) source.Forget(plan, kernels);
  throw Error(kWrongResult,
              fmt::format("it failed its proof on {}: {}", Describe(problem), *fault));
}

}  // namespace

void Prove(Kernels& kernels, const select::Rung& rung, PastFailures past) {
  for (const auto& [problem, plan] : ProofPlans(kernels.GetCompiler().Device(), rung)) {
    ProvePlan(kernels, ToString(rung.variant), problem, plan, past);
  }
}

}  // namespace clgemm::runtime
