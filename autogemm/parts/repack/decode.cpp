#include "autogemm/parts/repack/decode.hpp"

#include <algorithm>
#include <bit>

#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cost/cost_model.hpp"
#include "autogemm/parts/cpu/processor.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kDecodeKernel{"decode", "parts/repack/decode.cl"};
constexpr std::int64_t kDecodedRun = 16;
constexpr int kMostDecodingThreads = 128;

// Only blocks are ever rounded: to the type of a 16-bit input, so that tensor cores can take both.
DataType DecodedType(const Problem& problem) {
  const InputTypes types = problem.Types();
  if (IsFloat8(types.Plain()))
    return SizeOf(problem.c.type) == 2 ? problem.c.type : DataType::kHalf;
  return SizeOf(types.Weights()) == 2 ? DataType::kFloat : types.Plain();
}

// An input's copy keeps its orientation.
struct DecodedCopy {
  DecodedCopy(const Problem& problem, const Shape& shape, Side side)
      : type(DecodedType(problem)),
        outer(IsCounted(problem, side) ? problem.total : shape.Outer(side)),
        rows(IsKMajor(problem, side) ? shape.k : outer),
        columns(IsKMajor(problem, side) ? outer : shape.k),
        ld(RoundUp(rows, kCacheLineBytes / SizeOf(type))),
        items(problem.Input(side).stride == 0 ? 1 : shape.batch),
        runs(problem.Input(side).type == type ? 0 : ld / kDecodedRun * columns * items) {}

  std::int64_t Bytes() const {
    return RoundUp(runs, kMostDecodingThreads) * kDecodedRun * SizeOf(type);
  }

  DataType type;
  std::int64_t outer;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t ld;
  std::int64_t items;  ///< 1 for an input that a batch shares.
  std::int64_t runs;   ///< 0 for one that needs no copy.
};

Launch DecodeLaunch(const DeviceTraits& device, const Operand& source, const DecodedCopy& copy,
                    const Operand& target) {
  const auto threads = static_cast<int>(std::bit_floor(
      static_cast<unsigned>(std::min(kMostDecodingThreads, device.max_work_group_size))));
  const bool use_ptx = device.TakesPtx() && device.ptx_architecture >= 80;
  Launch launch{.kernel = {&kDecodeKernel, TypeConstants(copy.type, copy.type, use_ptx)},
                .work_items = RoundUp(copy.runs, threads),
                .group_size = threads,
                .arguments = {Argument::Buffer(Slot::kScratch), Argument::Buffer(source.slot)}};
  launch.kernel.constants.insert(launch.kernel.constants.end(),
                                 {{"WEIGHT_TYPE", static_cast<int>(source.type)},
                                  {"THREADS", threads},
                                  {"THROUGH_LOCAL_MEMORY", device.kind != DeviceKind::kCpu &&
                                                               !device.local_memory_is_global}});
  AppendNumbers(
      {OffsetOf(source), source.ld, source.stride, copy.rows, copy.columns, copy.ld / kDecodedRun,
       copy.runs, target.offset * SizeOf(copy.type) / kMaxAlignment},
      launch.arguments);
  return launch;
}

}  // namespace

std::optional<std::string> WhyNotDecoded(const Problem& problem) {
  if (problem.listed || problem.scratch_limit == 0) {
    return "an input would have to be decoded, which needs scratch and a batch that is no list";
  }
  // The kernel counts runs in 32 bits.
  const Shape& shape = problem.shape;
  if (static_cast<double>(std::max(shape.m, shape.n) + kCacheLineBytes) *
          static_cast<double>(shape.k + kCacheLineBytes) * static_cast<double>(shape.batch) >
      0x1p35) {
    return "an input is too large to be decoded";
  }
  return std::nullopt;
}

Problem AsDecoded(const Problem& problem, std::int64_t start) {
  Problem decoded = problem;
  start = RoundUp(start, Plan::kRegionAlignment);
  for (const Side side : kSides) {
    const DecodedCopy copy(problem, problem.shape, side);
    if (problem.Input(side).type == copy.type) continue;
    decoded.Input(side) = {.slot = Slot::kScratch,
                           .type = copy.type,
                           .transpose = problem.Input(side).transpose,
                           .ld = copy.ld,
                           .offset = start / SizeOf(copy.type),
                           .stride = copy.items > 1 ? copy.ld * copy.columns : 0};
    start += copy.Bytes();
  }
  // TF32 holds both half and bfloat16 exactly.
  if (SizeOf(problem.a.type) == 2 && SizeOf(problem.b.type) == 2) decoded.mode = MathMode::kTf32;
  // A problem that does not fit is still planned, so that PlanInBlocks sees it and cuts it.
  decoded.scratch_limit = std::max<std::int64_t>(
      problem.scratch_limit - DecodedBytes(problem, problem.DecidingShape()) -
          Plan::kRegionAlignment,
      1);
  return decoded;
}

std::int64_t DecodedBytes(const Problem& problem, const Shape& shape) {
  return DecodedCopy(problem, shape, Side::kA).Bytes() +
         DecodedCopy(problem, shape, Side::kB).Bytes();
}

double DecodeSeconds(const DeviceTraits& device, const Problem& problem) {
  constexpr double kCpuCyclesPerByte = 0.4;
  constexpr double kCpuLaunchSeconds = 15e-6;
  constexpr double kReadPerWritten = 0.4;
  const auto written = static_cast<double>(DecodedBytes(problem, problem.shape));
  if (device.kind != DeviceKind::kCpu) {
    return CopyKernelSeconds(device, (1 + kReadPerWritten) * written);
  }
  return kCpuLaunchSeconds +
         CyclesToSeconds(device, kCpuCyclesPerByte * written / device.compute_units);
}

void PrependDecoding(const DeviceTraits& device, const Problem& problem, Plan& plan) {
  const Problem decoded = AsDecoded(problem, plan.scratch_bytes);
  for (const Side side : kSides) {
    const DecodedCopy copy(problem, problem.shape, side);
    if (copy.runs == 0) continue;
    plan.ReserveScratch(copy.Bytes(), 1);
    plan.launches.insert(plan.launches.begin(),
                         DecodeLaunch(device, problem.Input(side), copy, decoded.Input(side)));
  }
}

}  // namespace clgemm::autogemm
