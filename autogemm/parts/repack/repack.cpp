#include "autogemm/parts/repack/repack.hpp"

#include "autogemm/parts/call.hpp"
#include "autogemm/parts/vectors.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kRepackKernel{"repack", "parts/repack/repack.cl"};

struct CopyLayout {
  DataType type;
  std::int64_t ld;
  std::int64_t stride;
  std::int64_t items;  ///< 1 for an input that a batch shares.
  std::int64_t elements;
};

CopyLayout LayOutCopy(const Problem& problem, const Shape& shape, const Repacking& repacking,
                      Side side) {
  const bool k_major = repacking.Of(side).k_major;
  const MathScheme& scheme = SchemeOf(problem.mode);
  const DataType type = repacking.into_planes ? *scheme.matrix_type : problem.Input(side).type;
  const std::int64_t outer = shape.Outer(side) * (IsCounted(problem, side) ? shape.batch : 1);
  const std::int64_t ld = RoundUp(k_major ? shape.k : outer, kCacheLineBytes / SizeOf(type));
  const std::int64_t stride = ld * (k_major ? outer : shape.k);
  const std::int64_t items = problem.Input(side).stride == 0 ? 1 : shape.batch;
  return {type, ld, stride, items, stride * items * (repacking.into_planes ? scheme.planes : 1)};
}

int BlockEdge(DataType type) {
  if (SizeOf(type) == 1) return 128;
  return SizeOf(type) <= 4 ? 64 : 32;
}

}  // namespace

std::int64_t RepackedBytes(const Problem& problem, const Shape& shape, const Repacking& repacking) {
  std::int64_t bytes = 0;
  for (const Side side : kSides) {
    if (!repacking.Of(side).copied) continue;
    const CopyLayout copy = LayOutCopy(problem, shape, repacking, side);
    bytes += RoundUp(copy.elements * SizeOf(copy.type), Plan::kRegionAlignment);
  }
  return bytes;
}

Problem Repack(const Problem& problem, const Repacking& repacking, Plan& plan) {
  // No kernel has FP8 as its output type, and a copy only moves its bytes.
  const DataType moved = IsFloat8(problem.InputType()) ? DataType::kInt8 : problem.InputType();
  const int edge = BlockEdge(moved);
  Launch launch{.kernel = {&kRepackKernel, TypeConstants(moved, moved)},
                .group_size = kRepackThreads,
                .arguments = {Argument::Buffer(Slot::kScratch)}};
  launch.kernel.constants.insert(
      launch.kernel.constants.end(),
      {{"THREADS", kRepackThreads}, {"EDGE", edge}, {"INTO_PLANES", repacking.into_planes}});

  Problem repacked = problem;
  for (const Side side : kSides) {
    const auto [copied, k_major] = repacking.Of(side);
    const Operand& source = problem.Input(side);
    const std::int64_t rows = StoredRows(problem, side);
    const std::int64_t columns = StoredColumns(problem, side);
    const CopyLayout copy = LayOutCopy(problem, problem.shape, repacking, side);
    const std::int64_t offset = copied ? plan.ReserveScratch(copy.elements, SizeOf(copy.type)) : 0;
    const std::int64_t blocks =
        copied ? CeilDiv(rows, edge) * CeilDiv(columns, edge) * copy.items : 0;

    const bool is_a = side == Side::kA;
    launch.kernel.constants.insert(
        launch.kernel.constants.end(),
        {{is_a ? "A_COPIED" : "B_COPIED", copied},
         {is_a ? "A_BYTES" : "B_BYTES", copied ? InputVectorBytes(problem, side) : kMaxAlignment},
         {is_a ? "A_TURNED" : "B_TURNED", copied && k_major != IsKMajor(problem, side)},
         {is_a ? "A_CONJUGATE" : "B_CONJUGATE",
          copied && source.transpose == Transpose::kConjugate}});
    launch.arguments.push_back(Argument::Buffer(source.slot));
    AppendNumbers({OffsetOf(source), source.ld, source.stride, rows, columns, offset, copy.ld,
                   copy.stride, blocks},
                  launch.arguments);
    launch.work_items += blocks * kRepackThreads;
    if (copied) {
      repacked.Input(side) = {.slot = Slot::kScratch,
                              .type = copy.type,
                              .transpose = k_major == is_a ? Transpose::kYes : Transpose::kNo,
                              .ld = copy.ld,
                              .offset = offset,
                              .stride = copy.items > 1 || repacking.into_planes ? copy.stride : 0};
    }
  }
  plan.launches.push_back(std::move(launch));
  return repacked;
}

}  // namespace clgemm::autogemm
