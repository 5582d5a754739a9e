#include "test/autogemm/samples.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "autogemm/families/general/general.hpp"
#include "autogemm/hardware/recognition.hpp"
#include "test/autogemm/gpus.hpp"

namespace clgemm::test {

using autogemm::DeviceTraits;

DeviceTraits NvidiaGpu(int architecture) {
  DeviceTraits device = AmdGpu();
  device.name = device.architecture = fmt::format("sm_{}", architecture);
  device.ptx_architecture = architecture;
  device.compute_units = 132;
  device.clock_mhz = 1980;
  device.max_work_group_size = 1024;
  device.local_memory_bytes = 49152;
  return device;
}

DeviceTraits AmdGpu() {
  DeviceTraits device;
  device.name = device.architecture = "gfx90a";
  device.has_fp64 = true;
  device.compute_units = 104;
  device.local_memory_bytes = 65536;
  return device;
}

DeviceTraits TraitsOf(std::string_view id) {
  const Gpu& gpu = kGpus.at(std::ranges::find(kGpus, id, &Gpu::id) - kGpus.begin());
  autogemm::DriverAnswers answers;
  answers.version = gpu.version;
  answers.extensions = gpu.extensions;
  answers.least_sub_group_size = static_cast<int>(gpu.least_sub_group_size);
  DeviceTraits device;
  device.name = gpu.name;
  device.platform = gpu.platform;
  device.ptx_architecture = static_cast<int>(gpu.compute_capability);
  device.has_fp64 = answers.HasExtension("cl_khr_fp64");
  device.local_memory_is_global = gpu.local_memory_is_global;
  device.compute_units = static_cast<int>(gpu.compute_units);
  device.clock_mhz = static_cast<int>(gpu.clock_mhz);
  device.max_work_group_size = static_cast<int>(gpu.max_work_group_size);
  device.local_memory_bytes = std::int64_t{gpu.local_kib} * 1024;
  RecogniseGpu(answers, device);
  return device;
}

DeviceTraits SmallGpu() {
  DeviceTraits device;
  device.name = "small";
  device.opencl_c_version = 110;
  device.compute_units = 2;
  device.max_work_group_size = 64;
  device.local_memory_bytes = 8192;
  return device;
}

DeviceTraits Cpu(int float_vector_width) {
  DeviceTraits device;
  device.name = fmt::format("cpu with {} lanes", float_vector_width);
  device.kind = autogemm::DeviceKind::kCpu;
  device.has_fp64 = true;
  device.compute_units = 8;
  device.has_cpu_dot_product = true;
  device.float_vector_width = float_vector_width;
  device.max_work_group_size = 4096;
  device.local_memory_bytes = 1 << 20;
  device.cache_bytes = 32 << 20;
  return device;
}

std::vector<DeviceTraits> AllDevices() {
  return {
      NvidiaGpu(75),       NvidiaGpu(80),    NvidiaGpu(89), NvidiaGpu(90), NvidiaGpu(120), AmdGpu(),
      TraitsOf("gfx1100"), TraitsOf("mali"), SmallGpu(),    Cpu(4),        Cpu(8),         Cpu(16)};
}

autogemm::Problem Dense(autogemm::InputTypes type, const char* transposes,
                        const autogemm::Shape& shape, MathMode mode) {
  return autogemm::DenseProblem(type, mode, *autogemm::ParseTranspose(transposes[0]),
                                *autogemm::ParseTranspose(transposes[1]), shape);
}

std::vector<autogemm::Config> StartingPoints(const autogemm::Family& family,
                                             const DeviceTraits& device,
                                             const autogemm::Problem& problem) {
  const autogemm::GeneralFamily* general = family.AsGeneral();
  const autogemm::Problem seen = AsSeenBy(family, device, problem);
  return general != nullptr ? general->Choices(device, seen) : family.Seeds(device, seen);
}

std::int64_t Sampler::Extent() {
  const std::int64_t extent = 1 + Below(std::size_t{2} << Below(13));
  return Below(2) == 0 ? extent : autogemm::RoundUp(extent, 16);
}

autogemm::Problem Sampler::Problem(autogemm::InputTypes types, MathMode mode) {
  const DataType type = types.Plain();
  const std::size_t letters = autogemm::IsComplex(type) ? 3 : 2;
  std::string transposes = {"NTC"[Below(letters)], "NTC"[Below(letters)]};
  const std::int64_t batch = Below(4) == 0 ? 2 + Below(30) : 1;
  if (autogemm::IsBlocks(types.a)) transposes[0] = 'T';
  if (autogemm::IsBlocks(types.b)) transposes[1] = 'N';
  const int block = autogemm::BlockLengthOf(types.Weights());
  autogemm::Problem problem =
      Dense(types, transposes.c_str(),
            {Extent(), Extent(), autogemm::RoundUp(Extent(), block), batch}, mode);
  for (autogemm::Operand* operand : {&problem.a, &problem.b, &problem.c}) {
    if (Below(4) == 0) operand->offset = Below(20) * (autogemm::IsBlocks(operand->type) ? 2 : 1);
  }
  problem.listed = batch > 1 && Below(3) == 0;
  if (autogemm::SizeOf(type) == 2 && Below(3) == 0) problem.SetOutputType(DataType::kFloat);
  if (!autogemm::IsComplex(type) && Below(3) == 0) {
    problem.epilogue.bias = static_cast<Bias>(Below(3));
    problem.epilogue.activation = static_cast<Activation>(Below(type == DataType::kInt8 ? 2 : 4));
  }
  return problem;
}

autogemm::Problem Sampler::Problem(const DeviceTraits& device) {
  DataType type = autogemm::kInputTypes.at(Below(autogemm::kInputTypes.size()));
  if (autogemm::NeedsFp64(type) && !device.has_fp64) type = DataType::kFloat;
  const MathMode mode = autogemm::kMathModes.at(Below(autogemm::kMathModes.size()));
  return Problem(type, autogemm::AppliesTo(mode, type) ? mode : MathMode::kFp32);
}

autogemm::Problem Sampler::MixedProblem() {
  std::vector<autogemm::InputTypes> all = autogemm::AllInputTypes();
  std::erase_if(all, [](autogemm::InputTypes types) { return types.AreOrdinary(); });
  return Problem(all.at(Below(all.size())), MathMode::kFp32);
}

autogemm::Problem Sampler::Extended(autogemm::Problem problem) {
  using autogemm::Grouping;
  using autogemm::Side;
  if (problem.InputType() == DataType::kInt8 && Below(4) > 0) {
    problem.SetOutputType(Below(2) == 0 ? DataType::kFloat : DataType::kHalf);
  }
  autogemm::EpilogueSteps& steps = problem.epilogue;
  if (autogemm::FormatOf(problem.c.type).kind == autogemm::Format::kReal) {
    steps.row_scales = Below(2) == 0;
    steps.column_scales = Below(2) == 0;
    if (Below(2) == 0) steps.activation = Activation::kGeluTanh;
    if (steps.bias != Bias::kNone && Below(2) == 0)
      problem.bias.type = autogemm::AccumulatorOf(problem.c.type);
  }
  autogemm::Shape& shape = problem.shape;
  problem.grouping = static_cast<Grouping>(Below(4));
  if (problem.HasGroups()) {
    problem.listed = problem.grouping == Grouping::kListed;
    problem.total = shape.m * shape.n * shape.batch;
    problem.c.stride += Below(2) * 16;
  }
  for (const Side side : autogemm::kSides) {
    if (!IsCounted(problem, side)) continue;
    problem.total = shape.Outer(side) * shape.batch;
    problem.Input(side).ld = StoredRows(problem, side);
    problem.c.ld = OuterExtent(problem, Side::kA);
    problem.Input(side).stride = problem.c.stride = 0;
  }
  if (steps.bias != Bias::kNone && shape.batch > 1) problem.bias.stride = Below(2) * 8192;
  steps.addend = Below(2) == 0;
  if (steps.addend) {
    problem.addend.ld = problem.c.ld + Below(2) * Below(20);
    problem.addend.stride = problem.listed ? problem.c.stride : 0;
  }
  return problem;
}

std::optional<autogemm::Variant> Sampler::Variant(const autogemm::Family& family,
                                                  const DeviceTraits& device,
                                                  const autogemm::Problem& problem) {
  const std::vector<autogemm::Config> seeds = StartingPoints(family, device, problem);
  const autogemm::ParameterSpace& space = family.Space();
  for (int attempt = 0; attempt < 50 && !seeds.empty(); ++attempt) {
    autogemm::Variant variant{&family, seeds[Below(seeds.size())]};
    for (std::size_t index = 0; index < space.size(); ++index) {
      const std::vector<int>& values = space[index].values;
      if (Below(4) == 0) variant.config[index] = values[Below(values.size())];
    }
    if (!variant.Refuses(device, problem)) return variant;
  }
  return std::nullopt;
}

std::string Describe(const DeviceTraits& device, const autogemm::Problem& problem,
                     const autogemm::Variant& variant) {
  const autogemm::Shape& shape = problem.shape;
  return fmt::format("{} {} {}x{}x{}x{} {}{} on {}: {}", autogemm::NameOf(problem.Types()),
                     autogemm::NameOf(problem.mode), shape.m, shape.n, shape.k, shape.batch,
                     autogemm::LetterOf(problem.a.transpose),
                     autogemm::LetterOf(problem.b.transpose), device.name, ToString(variant));
}

}  // namespace clgemm::test
