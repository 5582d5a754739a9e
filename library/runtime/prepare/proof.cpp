#include "library/runtime/prepare/proof.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "library/opencl/info.hpp"
#include "library/runtime/prepare/known_answer.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Plan;
using autogemm::Problem;
using autogemm::Slot;

KernelList Distinct(const KernelList& kernels) {
  KernelList distinct;
  for (const auto& kernel : kernels) {
    if (std::ranges::count(distinct, kernel) == 0) distinct.push_back(kernel);
  }
  return distinct;
}

// A queue, and the kernels of a proof in its context.
class ProvingGround {
 public:
  ProvingGround(Kernels& source, const select::Rung& proof, PastFailures past)
      : specs_(proof.Kernels()), kernels_(Distinct(source.For(proof.plans, past))) {
    if (!source.HasPrivateContext() && MoveToPrivateContext(source)) return;
    context_ = opencl::Retain(source.Place().context);
    queue_ = opencl::CreateQueue(context_.get(), source.Place().device);
  }
  ProvingGround(const ProvingGround&) = delete;
  ProvingGround& operator=(const ProvingGround&) = delete;
  ~ProvingGround() { clFinish(queue_.get()); }  // A plan may have been refused midway.

  std::optional<std::string> FindFault(const Problem& problem, const Plan& plan,
                                       bool reads_c) const {
    const KnownAnswer answer(problem, reads_c);
    const DataType accumulator = autogemm::AccumulatorOf(problem.InputType());
    Bindings bindings{.accumulator = accumulator,
                      .alpha = EncodeScalar(accumulator, answer.Alpha()),
                      .beta = EncodeScalar(accumulator, answer.Beta())};
    const std::vector garbage(static_cast<std::size_t>(plan.scratch_bytes), std::byte{0xff});
    std::array<opencl::Buffer, autogemm::kSlotCount> buffers;
    for (std::size_t index = 0; index < buffers.size(); ++index) {
      const auto slot = static_cast<Slot>(index);
      const auto contents = slot == Slot::kScratch ? std::span(garbage) : answer.Contents(slot);
      if (contents.empty()) continue;
      buffers[index] = opencl::CreateBuffer(context_.get(), contents.size(), contents.data());
      bindings.buffers[index] = buffers[index].get();
    }
    for (const autogemm::Launch& launch : plan.launches) {
      kernels_.at(std::ranges::find(specs_, launch.kernel) - specs_.begin())
          ->Enqueue(queue_.get(), launch, bindings, {}, nullptr);
    }
    std::vector<std::byte> result(answer.Contents(Slot::kC).size());
    opencl::Check(clEnqueueReadBuffer(queue_.get(), bindings.Buffer(Slot::kC), CL_TRUE, 0,
                                      result.size(), result.data(), 0, nullptr, nullptr),
                  "clEnqueueReadBuffer");
    return answer.FindFault(result);
  }

 private:
  // The binaries that were just built are loaded again; nothing is compiled twice.
  bool MoveToPrivateContext(Kernels& source) {
    try {
      context_ = opencl::CreateContext(source.Place().device);
      const opencl::Place place{context_.get(), source.Place().device};
      KernelList copies;
      for (std::size_t index = 0; index < specs_.size(); ++index) {
        copies.push_back(source.GetCompiler().Load(place, specs_[index], kernels_[index]->key));
      }
      queue_ = opencl::CreateQueue(place.context, place.device);
      kernels_ = std::move(copies);
      return true;
    } catch (const Error& error) {
      Log(LogLevel::kInfo,
          fmt::format("a proof runs in the caller's context, for want of another: {}",
                      error.what()));
      return false;
    }
  }

  const std::vector<autogemm::KernelSpec> specs_;
  opencl::Context context_;
  opencl::Queue queue_;
  KernelList kernels_;
};

std::optional<std::string> FindFault(Kernels& source, const select::Rung& rung, PastFailures past) {
  try {
    const select::Rung proof = ProofOf(source.GetCompiler().Device(), rung);
    const ProvingGround ground(source, proof, past);
    for (std::size_t index = 0; index < proof.plans.size(); ++index) {
      const Problem& problem = proof.blocks[index];
      for (const bool reads_c : {true, false}) {
        const auto fault = ground.FindFault(problem, proof.plans[index], reads_c);
        if (fault) return fmt::format("{}: {}", Describe(problem), *fault);
      }
    }
    return std::nullopt;
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("in its proof, {}", error.what()));
  }
}

}  // namespace

void Prove(Kernels& kernels, const select::Rung& rung, const KernelList& built, PastFailures past) {
  Compiler& compiler = kernels.GetCompiler();
  std::vector<cache::Key> binaries;
  for (const auto& kernel : Distinct(built)) binaries.push_back(kernel->binary_key);
  const cache::Key key = cache::CombineKeys(binaries);
  if (compiler.VerdictOf(key) == cache::Verdict::kRight) return;

  const std::scoped_lock lock(compiler.proving);
  const cache::Verdict known = compiler.VerdictOf(key);
  if (known == cache::Verdict::kRight) return;
  if (known == cache::Verdict::kWrong && past == PastFailures::kBelieve) {
    ThrowFailure(FailedProofBefore());
  }
  const std::optional<std::string> fault = FindFault(kernels, rung, past);
  const std::string subject =
      fmt::format("{} for {}", ToString(rung.variant), Describe(rung.blocks.front()));
  compiler.StoreVerdict(key, fault ? cache::Verdict::kWrong : cache::Verdict::kRight,
                        "proof of " + subject);
  if (!fault) return Log(LogLevel::kInfo, "proved " + subject);
  if (past == PastFailures::kRetry) kernels.Forget(rung.Kernels(), built);
  throw Error(kWrongResult, "it failed its proof on " + *fault);
}

}  // namespace clgemm::runtime
