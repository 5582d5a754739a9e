#include "autogemm/parts/schedule/split_k.hpp"

#include <algorithm>
#include <bit>

#include "autogemm/parts/call.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kReduceKernel{"reduce_partial_sums", "parts/schedule/split_k.cl"};

std::int64_t PartialSumLd(const Problem& problem, const Shape& shape) {
  return RoundUp(shape.m, kMaxAlignment / SizeOf(AccumulatorOf(problem.InputType())));
}

}  // namespace

std::int64_t PartialSumBytes(const Problem& problem, const Shape& shape, std::int64_t slices) {
  return PartialSumLd(problem, shape) * shape.n * shape.batch * slices *
         SizeOf(AccumulatorOf(problem.InputType()));
}

Problem RedirectToPartialSums(const Problem& problem, std::int64_t slices, Plan& plan) {
  Problem partial = problem;
  partial.epilogue = {};
  partial.c = {.slot = Slot::kScratch,
               .type = AccumulatorOf(problem.InputType()),
               .ld = PartialSumLd(problem, problem.shape)};
  partial.c.stride = partial.c.ld * problem.shape.n;
  partial.c.offset =
      plan.ReserveScratch(partial.c.stride * problem.shape.batch * slices, SizeOf(partial.c.type));
  return partial;
}

Launch ReducePartialSums(const DeviceTraits& device, const Problem& problem,
                         const Operand& partial_sums, std::int64_t slices,
                         std::int64_t deciding_slices) {
  const int threads = static_cast<int>(
      std::bit_floor(static_cast<unsigned>(std::min(256, device.max_work_group_size))));
  // Many slices come with few elements, so several work-items share each element's slices.
  const int lanes = device.kind != DeviceKind::kCpu && deciding_slices > 16 && threads >= 8 ? 8 : 1;
  const int vector_width = kMaxAlignment / SizeOf(AccumulatorOf(problem.InputType()));
  const std::int64_t groups_per_item = CeilDiv(partial_sums.stride / vector_width, threads / lanes);

  Problem reduction = problem;
  reduction.a = partial_sums;
  reduction.SetInputType(problem.InputType());  // The kernel derives the type of the sums from it.
  reduction.b.transpose = Transpose::kNo;       // Unused, so all transposes can share the kernel.
  return {.kernel = GemmKernel(kReduceKernel, reduction, {{"THREADS", threads}, {"LANES", lanes}},
                               device.TakesPtx()),
          .work_items = groups_per_item * problem.shape.batch * threads,
          .group_size = threads,
          .arguments = PackedArguments(reduction, {slices, groups_per_item})};
}

}  // namespace clgemm::autogemm
