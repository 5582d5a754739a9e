#include "library/runtime/prepare/proof.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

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
  // `kernels` has one for each of `specs`.
  ProvingGround(Kernels& source, std::vector<autogemm::KernelSpec> specs, KernelList kernels,
                ProofContext& context)
      : specs_(std::move(specs)), kernels_(std::move(kernels)) {
    if (!source.HasPrivateContext() && MoveToPrivateContext(source, context)) return;
    context_ = opencl::Retain(source.Place().context);
    queue_ = opencl::CreateQueue(context_.get(), source.Place().device);
  }
  ProvingGround(const ProvingGround&) = delete;
  ProvingGround& operator=(const ProvingGround&) = delete;
  ~ProvingGround() { clFinish(queue_.get()); }  // A plan may have been refused midway.

  std::optional<std::string> FindFault(const Problem& problem, const Plan& plan,
                                       const KnownAnswer& answer) const {
    const DataType accumulator = autogemm::AccumulatorOf(problem.c.type);
    return answer.FindFault(Run(plan, accumulator, answer.Alpha(), answer.Beta(),
                                [&](Slot slot) { return answer.Contents(slot); }));
  }

  std::optional<std::string> FindFault(const Example& example, DataType type) const {
    const auto size = static_cast<std::size_t>(autogemm::SizeOf(type));
    std::map<Slot, std::vector<std::byte>> operands;
    for (const auto& [slot, values] :
         {std::pair{Slot::kA, &example.a}, {Slot::kB, &example.b}, {Slot::kC, &example.c}}) {
      operands[slot].resize(values->size() * size);
      for (std::size_t i = 0; i < values->size(); ++i) {
        autogemm::Encode(type, (*values)[i], &operands[slot][i * size]);
      }
    }
    const std::vector<std::byte> result = Run(example.plan, type, example.alpha, example.beta,
                                              [&](Slot slot) { return std::span(operands[slot]); });
    for (std::size_t i = 0; i < example.answer.size(); ++i) {
      const AnyScalar right = example.answer[i];
      const AnyScalar got =
          autogemm::Decode(example.answer_is_index ? DataType::kInt32 : type, &result[i * size]);
      // OpenCL lets divisions and roots be a few units in the last place out.
      if (std::abs(got - right) <= 0x1p-16 * (1 + std::abs(right))) continue;
      return fmt::format("{}: element {} is ({}, {}), not ({}, {})", example.name, i, got.real(),
                         got.imag(), right.real(), right.imag());
    }
    return std::nullopt;
  }

 private:
  // Returns C's bytes.
  std::vector<std::byte> Run(
      const Plan& plan, DataType accumulator, AnyScalar alpha, AnyScalar beta,
      const std::function<std::span<const std::byte>(Slot)>& contents_of) const {
    Bindings bindings{.accumulator = accumulator,
                      .alpha = EncodeScalar(accumulator, alpha),
                      .beta = EncodeScalar(accumulator, beta)};
    const std::vector garbage(static_cast<std::size_t>(plan.scratch_bytes), std::byte{0xff});
    std::array<opencl::Buffer, autogemm::kSlotCount> buffers;
    for (std::size_t index = 0; index < buffers.size(); ++index) {
      const auto slot = static_cast<Slot>(index);
      const auto contents = slot == Slot::kScratch ? std::span(garbage) : contents_of(slot);
      if (contents.empty()) continue;
      buffers[index] = opencl::CreateBuffer(context_.get(), contents.size(), contents.data());
      bindings.buffers[index] = buffers[index].get();
    }
    for (const autogemm::Launch& launch : plan.launches) {
      kernels_.at(std::ranges::find(specs_, launch.kernel) - specs_.begin())
          ->Enqueue(queue_.get(), launch, bindings, {}, nullptr);
    }
    std::vector<std::byte> result(contents_of(Slot::kC).size());
    opencl::Check(clEnqueueReadBuffer(queue_.get(), bindings.Buffer(Slot::kC), CL_TRUE, 0,
                                      result.size(), result.data(), 0, nullptr, nullptr),
                  "clEnqueueReadBuffer");
    return result;
  }

  // The binaries that were just built are loaded again; nothing is compiled twice.
  bool MoveToPrivateContext(Kernels& source, ProofContext& context) {
    try {
      context_ = context.Take();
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

std::optional<std::string> FindFault(Kernels& source, const select::Rung& rung, PastFailures past,
                                     ProofContext& context) {
  const select::Rung proof = ProofOf(source.GetCompiler().Device(), rung);
  const ProvingGround ground(source, proof.Kernels(), Distinct(source.For(proof.plans, past)),
                             context);
  for (std::size_t index = 0; index < proof.plans.size(); ++index) {
    const Problem& problem = proof.blocks[index];
    const auto pose = [&](double beta, bool graded) {
      return ground.FindFault(problem, proof.plans[index], KnownAnswer(problem, beta, graded));
    };
    std::optional<std::string> fault = pose(-3, false);
    if (!fault) fault = pose(0, false);
    // Doubles from tensor cores are then added to C by the cache.
    if (!fault && problem.InputType() == DataType::kDouble &&
        rung.GetTier() > autogemm::Tier::kPortable)
      fault = pose(1, false);
    if (!fault && problem.mode == MathMode::kEmulated) fault = pose(0, true);
    if (fault) return fmt::format("{}: {}", Describe(problem), *fault);
  }
  return std::nullopt;
}

// Calls `find_fault` and `describe` only if there is no verdict on the binaries to believe.
void ProveOnce(Kernels& kernels, std::span<const autogemm::KernelSpec> specs,
               const KernelList& built, PastFailures past, const auto& find_fault,
               const auto& describe) {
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
  std::optional<std::string> fault;
  try {
    fault = find_fault();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("in its proof, {}", error.what()));
  }
  const std::string subject = describe();
  compiler.StoreVerdict(key, fault ? cache::Verdict::kWrong : cache::Verdict::kRight,
                        "proof of " + subject);
  if (!fault) return Log(LogLevel::kInfo, "proved " + subject);
  if (past == PastFailures::kRetry) kernels.Forget(specs, built);
  throw Error(kWrongResult, "it failed its proof on " + *fault);
}

}  // namespace

void Prove(Kernels& kernels, const select::Rung& rung, const KernelList& built, PastFailures past,
           ProofContext context) {
  ProveOnce(
      kernels, rung.Kernels(), built, past, [&] { return FindFault(kernels, rung, past, context); },
      [&] {
        return fmt::format("{} for {}", ToString(rung.variant), Describe(rung.blocks.front()));
      });
}

void ProveByExamples(Kernels& kernels, const autogemm::KernelSpec& spec,
                     const std::shared_ptr<CompiledKernel>& built, PastFailures past, DataType type,
                     const std::function<std::vector<Example>()>& examples) {
  const auto find_fault = [&]() -> std::optional<std::string> {
    ProofContext context(kernels.Place().device, false);
    const ProvingGround ground(kernels, {spec}, {built}, context);
    for (const Example& example : examples()) {
      if (auto fault = ground.FindFault(example, type)) return fault;
    }
    return std::nullopt;
  };
  ProveOnce(kernels, {&spec, 1}, {built}, past, find_fault,
            [&] { return kernels.GetCompiler().LabelOf(spec); });
}

}  // namespace clgemm::runtime
