#include "library/runtime/prepare/compiler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "autogemm/emit/source.hpp"
#include "library/opencl/status.hpp"
#include "library/runtime/support/failure.hpp"

namespace clgemm::runtime {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kBinariesInMemory = 128;
constexpr std::size_t kVerdictsInMemory = 4096;

// Of NVIDIA's compiler and of PoCL's. A build that takes longer raises the expectation.
constexpr double kSecondsPerBuild = 0.6;
constexpr double kSecondsPerBuildOnCpu = 2;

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

// The comment keeps a driver from answering out of its own cache.
bool BuildsAnEmptyKernel(const opencl::Place& place, const cache::Key& key) {
  try {
    opencl::BuildSource(place,
                        fmt::format("__kernel void empty() {{}} // {} {}\n", key.digest,
                                    Clock::now().time_since_epoch().count()),
                        "");
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Compiler::Compiler(autogemm::DeviceTraits device, cache::DiskCache disk)
    : device_(std::move(device)),
      disk_(std::move(disk)),
      seconds_per_build_(device_.kind == autogemm::DeviceKind::kCpu ? kSecondsPerBuildOnCpu
                                                                    : kSecondsPerBuild),
      memories_(kBinariesInMemory),
      verdicts_(kVerdictsInMemory),
      refusals_(kVerdictsInMemory) {}

bool Compiler::DiskIsWritable() const {
  const cache::Key key = cache::DeviceKey(device_);
  const bool stored = !disk_failed_ && disk_.Store(key, {});
  disk_.Forget(key);
  return stored;
}

Compiler::Survey Compiler::LookUp(std::span<const autogemm::KernelSpec> kernels, bool prove) {
  Survey survey;
  std::vector<cache::Key> sources;
  std::vector<cache::Key> binaries;
  for (const autogemm::KernelSpec& spec : kernels) {
    const Source source = SourceOf(spec);
    sources.push_back(source.key);
    const std::shared_ptr<Memory> memory = MemoryOf(source.key);
    // Another thread may hold it for a whole build.
    const std::unique_lock lock(memory->building, std::try_to_lock);
    std::string read_here;
    std::string& binary = lock.owns_lock() ? memory->binary : read_here;
    if (binary.empty()) binary = disk_.Load(source.key).value_or(cache::Program{}).binary;
    if (!binary.empty()) {
      binaries.push_back(cache::MakeKey(binary, source.key.digest, device_));
    } else {
      survey.seconds_to_build += seconds_per_build_;
      if (!survey.failure) survey.failure = RefusalOf(source.key, source);
    }
  }
  survey.key = cache::CombineKeys(sources);
  if (prove && survey.seconds_to_build == 0) {
    const cache::Verdict verdict = VerdictOf(cache::CombineKeys(binaries));
    if (verdict == cache::Verdict::kWrong) survey.failure = FailedProofBefore();
    if (verdict == cache::Verdict::kUnproved) survey.seconds_to_build = seconds_per_build_ / 2;
  }
  if (!survey.IsSettled()) survey.failure = RefusalOf(survey.key, SourceOf(kernels.front()));
  return survey;
}

void Compiler::StoreRefusal(const cache::Key& key, const cache::RefusedBuild& refusal) {
  disk_.StoreRefusal(key, refusal);
  const std::scoped_lock lock(mutex_);
  refusals_.Insert(key.digest, {refusal, Clock::now()});
}

std::shared_ptr<CompiledKernel> Compiler::Compile(const opencl::Place& place,
                                                  const autogemm::KernelSpec& spec,
                                                  PastFailures past) {
  const Clock::time_point start = Clock::now();
  const Source source = SourceOf(spec);
  const std::shared_ptr<Memory> memory = MemoryOf(source.key);
  const std::scoped_lock lock(memory->building);

  std::string complaint;
  std::shared_ptr<CompiledKernel> compiled = LoadBinary(place, source, *memory, complaint);
  const bool loaded = compiled != nullptr;
  if (!loaded) {
    if (past == PastFailures::kBelieve) {
      if (const std::optional<Attempt> refusal = RefusalOf(source.key, source))
        ThrowFailure(*refusal);
    }
    compiled = BuildAndStore(place, source, *memory);
  }
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  seconds_per_build_ = std::max(seconds_per_build_.load(), seconds);
  if (!complaint.empty()) compiled->complaint = complaint;
  compiled->key = source.key;
  compiled->binary_key = cache::MakeKey(memory->binary, source.key.digest, device_);
  compiled->origin = fmt::format("{} {} from {} in {:.3f} s", loaded ? "loaded" : "built",
                                 spec.source->entry, loaded ? "the cache" : "source", seconds);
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

Compiler::Source Compiler::SourceOf(const autogemm::KernelSpec& spec) const {
  Source source{spec, autogemm::EmitSource(spec), {}};
  source.key = cache::MakeKey(source.text, spec.options, device_);
  return source;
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

std::optional<Attempt> Compiler::RefusalOf(const cache::Key& key, const Source& source) {
  std::optional<cache::RefusedBuild> refusal = disk_.LoadRefusal(key);
  if (const std::scoped_lock lock(mutex_); !refusal) {
    const Refusal* known = refusals_.Find(key.digest);
    if (known == nullptr || Clock::now() - known->when >= cache::kRefusalLifetime)
      return std::nullopt;
    refusal = known->build;
  }
  return Attempt{.variant = "",
                 .options = source.spec.options,
                 .code = refusal->code,
                 .reason = fmt::format("its build failed with {} within the last day",
                                       opencl::DescribeStatus(refusal->code)),
                 .build_log = refusal->log,
                 .source_path = disk_.SaveSource(source.key, source.text)};
}

std::shared_ptr<CompiledKernel> Compiler::BuildAndStore(const opencl::Place& place,
                                                        const Source& source, Memory& memory) {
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
      if (from_driver && !BuildsAnEmptyKernel(place, source.key)) {
        attempt.reason += kNothingBuilds;
      } else {
        StoreRefusal(source.key, {from_driver ? attempt.code : CL_BUILD_PROGRAM_FAILURE,
                                  from_driver ? attempt.build_log : attempt.reason, LabelOf(spec)});
      }
    }
    ThrowFailure(attempt);
  }
  disk_.Forget(source.key);
  const bool dropped = disk_.Enabled() && !memory.binary.empty() &&
                       !disk_.Store(source.key, {.binary = memory.binary, .label = LabelOf(spec)});
  if (dropped && !disk_failed_.exchange(true)) {
    compiled->complaint = fmt::format(
        "the cache in {} takes no kernel, so later runs build theirs again: its disk is full or "
        "read-only, or CLGEMM_CACHE_LIMIT is too small",
        disk_.Folder());
  }
  return compiled;
}

std::string Compiler::LabelOf(const autogemm::KernelSpec& spec) const {
  return fmt::format("{} on {}", spec.source->entry, device_.name);
}

}  // namespace clgemm::runtime
