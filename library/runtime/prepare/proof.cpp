#include "library/runtime/prepare/proof.hpp"

#include <fmt/core.h>

#include <map>

#include "library/opencl/info.hpp"
#include "library/runtime/prepare/known_answer.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Slot;

cache::Key VerdictKey(const Target& target, const std::string& variant,
                      const Executable& executable) {
  // Parameters that only shape the launches leave no trace in the binaries.
  std::vector<cache::Key> keys = {cache::MakeKey(variant, "", target.Traits())};
  for (const auto& kernel : executable.kernels) keys.push_back(kernel->Compiled().binary_key);
  return cache::CombineKeys(keys);
}

// Where a proof runs, with the kernels loaded there.
struct Stage {
  opencl::Context own_context;
  cl_context context = nullptr;
  opencl::Queue queue;
  Executable executable;

  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() {
    if (queue != nullptr) clFinish(queue.get());  // A plan may have been refused midway.
  }
};

// The binaries that were just built are loaded again; nothing is compiled twice.
bool SetUpPrivately(Target& target, Stage& stage) {
  try {
    stage.own_context = opencl::CreateContext(target.Place().device);
    const opencl::Place place{stage.own_context.get(), target.Place().device};
    std::map<std::string, std::shared_ptr<SharedKernel>> loaded;
    auto kernel = stage.executable.kernels.begin();
    for (const autogemm::Plan& plan : stage.executable.plans) {
      for (const autogemm::Launch& launch : plan.launches) {
        std::shared_ptr<SharedKernel>& copy = loaded[(*kernel)->Compiled().key.digest];
        if (copy == nullptr) {
          copy = std::make_shared<SharedKernel>(
              target.Device().compiler.Load(place, launch.kernel, (*kernel)->Compiled().key));
        }
        *kernel++ = copy;
      }
    }
    stage.queue = opencl::CreateQueue(place.context, place.device);
    stage.context = place.context;
    return true;
  } catch (const Error& error) {
    Log(LogLevel::kInfo,
        fmt::format("a proof runs in the caller's context, for want of another: {}", error.what()));
    return false;
  }
}

void SetUp(Target& target, const Executable& executable, Stage& stage) {
  stage.executable = executable;
  if (SetUpPrivately(target, stage)) return;
  stage.executable = executable;
  stage.own_context.reset();
  stage.context = target.Place().context;
  stage.queue = opencl::CreateQueue(stage.context, target.Place().device);
}

std::optional<std::string> FindFault(const Stage& stage, const autogemm::Problem& problem,
                                     bool reads_c) {
  const KnownAnswer answer(problem, reads_c);
  const DataType accumulator = autogemm::AccumulatorOf(problem.InputType());
  Bindings bindings{.accumulator = accumulator,
                    .alpha = EncodeScalar(accumulator, answer.Alpha()),
                    .beta = EncodeScalar(accumulator, answer.Beta())};
  std::vector<opencl::Buffer> buffers;
  const auto bind = [&](Slot slot, std::span<const std::byte> contents) {
    if (contents.empty()) return;
    buffers.push_back(opencl::CreateBuffer(stage.context, contents.size(), contents.data()));
    bindings.Buffer(slot) = buffers.back().get();
  };
  for (const Slot slot : autogemm::kOperandSlots) bind(slot, answer.Contents(slot));
  bind(Slot::kItems, answer.Contents(Slot::kItems));
  bind(Slot::kScratch,
       std::vector<std::byte>(static_cast<std::size_t>(stage.executable.scratch_bytes),
                              std::byte{0xff}));

  Submission(stage.queue.get(), {}, false).Enqueue(stage.executable, bindings);
  std::vector<std::byte> result(answer.Contents(Slot::kC).size());
  opencl::Check(clEnqueueReadBuffer(stage.queue.get(), bindings.Buffer(Slot::kC), CL_TRUE, 0,
                                    result.size(), result.data(), 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
  return answer.FindFault(result);
}

std::optional<std::string> Run(Target& target, const autogemm::Problem& problem,
                               const Executable& executable) {
  try {
    Stage stage;
    SetUp(target, executable, stage);
    std::optional<std::string> fault = FindFault(stage, problem, true);
    return fault ? fault : FindFault(stage, problem, false);
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("in its proof, {}", error.what()));
  }
}

}  // namespace

void Prove(Target& target, const autogemm::Variant& variant, const autogemm::Problem& problem,
           const Executable& executable, PastFailures past) {
  Compiler& compiler = target.Device().compiler;
  const std::string name = ToString(variant);
  const cache::Key key = VerdictKey(target, name, executable);
  if (compiler.VerdictOf(key) == cache::Verdict::kRight) return;

  const std::scoped_lock lock(target.Device().proving);
  const cache::Verdict known = compiler.VerdictOf(key);
  if (known == cache::Verdict::kRight) return;
  if (known == cache::Verdict::kWrong && past == PastFailures::kBelieve) {
    throw Error(kWrongResult, "it has failed its proof on this driver before");
  }
  const std::optional<std::string> fault = Run(target, problem, executable);
  const std::string subject = fmt::format("{} for {}", name, Describe(problem));
  compiler.StoreVerdict(key, fault ? cache::Verdict::kWrong : cache::Verdict::kRight,
                        "proof of " + subject);
  if (!fault) {
    Log(LogLevel::kInfo, "proved " + subject);
    return;
  }
  if (past == PastFailures::kRetry) target.Forget(executable);
  throw Error(kWrongResult,
              fmt::format("it failed its proof on {}: {}", Describe(problem), *fault));
}

}  // namespace clgemm::runtime
