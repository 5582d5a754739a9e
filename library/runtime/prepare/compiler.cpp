#include "library/runtime/prepare/compiler.hpp"

#include <fmt/core.h>

#include "autogemm/emit/source.hpp"
#include "library/opencl/status.hpp"
#include "library/runtime/support/failure.hpp"

namespace clgemm::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kBinariesInMemory = 128;
constexpr std::size_t kVerdictsInMemory = 4096;

std::shared_ptr<CompiledKernel> KernelOf(opencl::Program program,
                                         const autogemm::KernelSpec& spec) {
  opencl::Kernel kernel = opencl::CreateKernel(program.get(), spec.source->entry);
  return std::make_shared<CompiledKernel>(std::move(program), std::move(kernel));
}

// `binary` gets what to cache, and is empty if the driver gives none.
std::shared_ptr<CompiledKernel> Build(const opencl::Place& place, const autogemm::KernelSpec& spec,
                                      const std::string& text, std::string& binary) {
  opencl::Program program = opencl::BuildSource(place, text, spec.options);
  cl_program handle = program.get();
  if (spec.source->edit_binary != nullptr) {
    // This first stage computes garbage, so no kernel is made of it.
    std::string edited = spec.source->edit_binary(opencl::ReadBinary(handle, place.device));
    auto kernel = KernelOf(opencl::BuildBinary(place, edited, spec.options), spec);
    binary = std::move(edited);
    return kernel;
  }
  // Some drivers compile only now, so a binary read any earlier would save no time.
  auto kernel = KernelOf(std::move(program), spec);
  try {
    binary = opencl::ReadBinary(handle, place.device);
  } catch (const Error&) {
    binary.clear();
  }
  return kernel;
}

}  // namespace

Compiler::Compiler(autogemm::DeviceTraits device, cache::DiskCache disk)
    : device_(std::move(device)),
      disk_(std::move(disk)),
      memories_(kBinariesInMemory),
      verdicts_(kVerdictsInMemory) {}

std::shared_ptr<CompiledKernel> Compiler::Compile(const opencl::Place& place,
                                                  const autogemm::KernelSpec& spec,
                                                  PastFailures past) {
  const Clock::time_point start = Clock::now();
  Source source{spec, autogemm::EmitSource(spec), {}};
  source.key = cache::MakeKey(source.text, spec.options, device_);
  const std::shared_ptr<Memory> memory = MemoryOf(source.key);
  const std::scoped_lock lock(memory->building);

  std::string complaint;
  std::shared_ptr<CompiledKernel> compiled = LoadBinary(place, source, *memory, complaint);
  const bool loaded = compiled != nullptr;
  if (!loaded) {
    if (past == PastFailures::kBelieve) ThrowIfRefusedBefore(source, *memory);
    compiled = BuildAndStore(place, source, *memory);
  }
  compiled->complaint = complaint;
  compiled->key = source.key;
  compiled->binary_key = cache::MakeKey(memory->binary, source.key.digest, device_);
  compiled->origin = fmt::format("{} {} from {} in {:.3f} s", loaded ? "loaded" : "built",
                                 spec.source->entry, loaded ? "the cache" : "source",
                                 std::chrono::duration<double>(Clock::now() - start).count());
  return compiled;
}

std::shared_ptr<CompiledKernel> Compiler::Load(const opencl::Place& place,
                                               const autogemm::KernelSpec& spec,
                                               const cache::Key& key) {
  const std::shared_ptr<Memory> memory = MemoryOf(key);
  const std::scoped_lock lock(memory->building);
  std::string complaint = "the driver gave no binary";
  if (auto compiled = LoadBinary(place, {spec, "", key}, *memory, complaint)) return compiled;
  throw Error(CL_INVALID_BINARY, complaint);
}

void Compiler::Forget(const cache::Key& key) {
  disk_.Forget(key);
  const std::scoped_lock lock(mutex_);
  memories_.Erase(key.digest);
}

cache::Verdict Compiler::VerdictOf(const cache::Key& key) {
  const std::scoped_lock lock(mutex_);
  if (const cache::Verdict* known = verdicts_.Find(key.digest)) return *known;
  const std::optional<cache::Program> stored = disk_.Load(key);
  return stored ? verdicts_.Insert(key.digest, stored->verdict) : cache::Verdict::kUnproved;
}

void Compiler::StoreVerdict(const cache::Key& key, cache::Verdict verdict,
                            const std::string& label) {
  disk_.Store(key, {.verdict = verdict, .label = label + " on " + device_.name});
  const std::scoped_lock lock(mutex_);
  verdicts_.Insert(key.digest, verdict);
}

std::shared_ptr<Compiler::Memory> Compiler::MemoryOf(const cache::Key& key) {
  const std::scoped_lock lock(mutex_);
  if (const std::shared_ptr<Memory>* known = memories_.Find(key.digest)) return *known;
  return memories_.Insert(key.digest, std::make_shared<Memory>());
}

std::shared_ptr<CompiledKernel> Compiler::LoadBinary(const opencl::Place& place,
                                                     const Source& source, Memory& memory,
                                                     std::string& complaint) const {
  if (memory.binary.empty()) {
    memory.binary = disk_.Load(source.key).value_or(cache::Program{}).binary;
  }
  if (memory.binary.empty()) return nullptr;
  try {
    return KernelOf(opencl::BuildBinary(place, memory.binary, source.spec.options), source.spec);
  } catch (const Error& error) {
    complaint = fmt::format("the cached binary of {} was refused: {}", source.spec.source->entry,
                            error.what());
    return nullptr;
  }
}

void Compiler::ThrowIfRefusedBefore(const Source& source, const Memory& memory) const {
  const bool in_memory =
      memory.refusal && Clock::now() - memory.refused_at < cache::kRefusalLifetime;
  const auto refusal = in_memory ? memory.refusal : disk_.LoadRefusal(source.key);
  if (!refusal) return;
  ThrowFailure({.variant = "",
                .options = source.spec.options,
                .code = refusal->code,
                .reason = fmt::format("its build failed with {} within the last day",
                                      opencl::DescribeStatus(refusal->code)),
                .build_log = refusal->log,
                .source_path = disk_.SaveSource(source.key, source.text)});
}

std::shared_ptr<CompiledKernel> Compiler::BuildAndStore(const opencl::Place& place,
                                                        const Source& source,
                                                        Memory& memory) const {
  const autogemm::KernelSpec& spec = source.spec;
  std::shared_ptr<CompiledKernel> compiled;
  try {
    compiled = Build(place, spec, source.text, memory.binary);
  } catch (const std::exception&) {
    Attempt attempt = CurrentFailure();
    attempt.options = spec.options;
    attempt.source_path = disk_.SaveSource(source.key, source.text);
    if (IsLasting(attempt) && !BlamesTheCall(attempt)) {
      const bool from_driver = attempt.code != kInternalError;
      memory.refusal = {from_driver ? attempt.code : CL_BUILD_PROGRAM_FAILURE,
                        from_driver ? attempt.build_log : attempt.reason, LabelOf(spec)};
      memory.refused_at = Clock::now();
      disk_.StoreRefusal(source.key, *memory.refusal);
    }
    ThrowFailure(attempt);
  }
  memory.refusal.reset();
  disk_.Forget(source.key);
  if (!memory.binary.empty()) {
    disk_.Store(source.key, {.binary = memory.binary, .label = LabelOf(spec)});
  }
  return compiled;
}

std::string Compiler::LabelOf(const autogemm::KernelSpec& spec) const {
  return fmt::format("{} on {}", spec.source->entry, device_.name);
}

}  // namespace clgemm::runtime
