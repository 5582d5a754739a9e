#include "library/routines/sequence.hpp"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "library/opencl/info.hpp"
#include "library/routines/preparation.hpp"
#include "library/runtime/gemm.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::routines {
namespace {

using autogemm::Elementwise;
using autogemm::RoutineKernels;
using autogemm::Slot;

// Columns of scratch start on a multiple of this many elements.
constexpr std::int64_t kColumnGranule = 16;

// The view as a column-major matrix, if it is one.
std::optional<Matrix<void>> AsColumnMajor(const View& view) {
  if (view.rows > 1 && view.row_step != 1) return std::nullopt;
  if (view.columns > 1 && view.column_step < view.rows) return std::nullopt;
  // A lone column may claim any leading dimension, and an aligned one gets the wider loads.
  const std::int64_t ld =
      view.columns > 1 ? view.column_step : autogemm::RoundUp(view.rows, kColumnGranule);
  return Matrix<void>{view.buffer, static_cast<std::size_t>(ld),
                      static_cast<std::size_t>(view.offset),
                      static_cast<std::size_t>(view.items > 1 ? view.item_step : 0)};
}

// Describes the view as op(matrix), if GEMM has such an op.
bool TakeInput(const View& view, bool is_complex, Matrix<void>& matrix, Transpose& op) {
  const bool conjugated = is_complex && view.Is(View::kConjugated);
  const auto plain = conjugated ? std::nullopt : AsColumnMajor(view);
  const auto transposed = AsColumnMajor(view.Transposed());
  if (transposed && (!plain || view.IsRowMajor())) {
    matrix = *transposed;
    op = conjugated ? Transpose::kConjugate : Transpose::kYes;
  } else if (plain) {
    matrix = *plain;
    op = Transpose::kNo;
  }
  return plain || transposed;
}

}  // namespace

Scratch::Scratch(const Sequence& sequence, runtime::ScratchPool& pool,
                 const runtime::ScratchPool::Need& need)
    : sequence_(sequence), lease_(pool.Acquire(need)) {
  if (lease_) view.buffer = lease_.Buffer();
  view.is_scratch = true;
}

Scratch::~Scratch() {
  if (lease_) lease_.SetLastUse(sequence_.LastEvent());
}

Sequence::Operands Sequence::Operands::Transposed(bool is_product) const {
  return {(is_product ? b : a).Transposed(), (is_product ? a : b).Transposed(), c.Transposed()};
}

Sequence::Sequence(runtime::Session& session, const runtime::Settings& settings,
                   cl_command_queue queue, const char* routine, DataType type,
                   const Options& options)
    : session_(session),
      settings_(settings),
      queue_(queue),
      routine_(routine),
      type_(type),
      callers_event_(options.event),
      kernels_(session.Traits(), type),
      next_(options),
      in_order_((opencl::Info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) &
                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0),
      chained_(!in_order_ || options.event != nullptr || !options.wait_list.empty()) {}

std::unique_ptr<Scratch> Sequence::Borrow(const View& like) {
  const bool by_rows = like.IsRowMajor();
  const std::int64_t ld = autogemm::RoundUp(by_rows ? like.columns : like.rows, kColumnGranule);
  const std::int64_t item_step = ld * (by_rows ? like.rows : like.columns);
  const std::int64_t bytes = item_step * like.items * autogemm::SizeOf(type_);
  const std::int64_t cap = runtime::ScratchCap(Device(), settings_);
  if (bytes > cap || bytes > Device().max_allocation_bytes) return nullptr;

  const runtime::ScratchPool::Need need{.queue = queue_,
                                        .in_order = in_order_,
                                        .api_version = session_.resources.api_version,
                                        .bytes = bytes,
                                        .cap = cap,
                                        .largest_block = Device().max_allocation_bytes};
  std::unique_ptr<Scratch> scratch;
  try {
    scratch = std::make_unique<Scratch>(*this, session_.resources.shared->scratch, need);
  } catch (const Error& error) {
    runtime::Log(LogLevel::kWarning, fmt::format("{} goes without {} bytes of scratch: {}",
                                                 routine_, bytes, error.what()));
  }
  if (scratch == nullptr || scratch->view.buffer == nullptr) return nullptr;
  static_cast<autogemm::View&>(scratch->view) = {.rows = like.rows,
                                                 .columns = like.columns,
                                                 .items = like.items,
                                                 .row_step = by_rows ? ld : 1,
                                                 .column_step = by_rows ? 1 : ld,
                                                 .item_step = item_step};
  return scratch;
}

void Sequence::Multiply(AnyScalar alpha, const View& a, const View& b, AnyScalar beta,
                        const View& c) {
  if (c.IsEmpty()) return;
  if (alpha == 0.0 || a.columns == 0) return Scale(beta, c);
  const Operands operands{a, b, c};
  std::optional<Call> call;
  // A rank-1 update has nothing to reuse, so tiles would gain it nothing.
  if (a.columns > 1 && ((a.traits | b.traits | c.traits) & ~View::kConjugated) == 0) {
    const Operands transposed = operands.Transposed(true);
    call = AsGemm(c.IsRowMajor() ? transposed : operands);
    if (!call) call = AsGemm(c.IsRowMajor() ? operands : transposed);
  }
  if (!call) return LaunchElementwise(Elementwise::kMultiply, alpha, beta, operands);
  call->alpha = alpha;
  call->beta = beta;
  Step(c, [&](const Options& options) { runtime::Gemm(queue_, *call, options); });
}

void Sequence::Add(AnyScalar alpha, const View& a, AnyScalar beta, const View& c) {
  LaunchElementwise(Elementwise::kAdd, alpha, beta, {a, {}, c});
}

// A product of no depth.
void Sequence::Scale(AnyScalar beta, const View& c) {
  if (beta != 1.0) LaunchElementwise(Elementwise::kMultiply, 0, beta, {{}, {}, c});
}

void Sequence::Swap(const View& x, const View& y) {
  LaunchElementwise(Elementwise::kSwap, 1, 0, {x, {}, y});
}

void Sequence::Reduce(autogemm::Reduction reduction, const View& x, const View& y,
                      const View& result, std::int64_t first_index) {
  Launch(1, 0, {x, y, result}, [&](const RoutineKernels& kernels, bool with_scratch) {
    return kernels.PlanReduction(reduction, x, y, result, first_index, with_scratch);
  });
}

void Sequence::ApplyTriangle(autogemm::Triangular operation, AnyScalar alpha, const View& a,
                             const View& b) {
  Launch(alpha, 0, {a, {}, b}, [&](const RoutineKernels& kernels, bool /*with_scratch*/) {
    return kernels.PlanTriangular(operation, a, b);
  });
}

void Sequence::Finish() {
  if (steps_ == 0) return runtime::Submission(session_.resources, queue_, next_, 0).Finish();
  if (callers_event_ != nullptr) *callers_event_ = last_event_.release();
  session_.resources.shared->events.Hold(std::move(last_event_));
}

std::optional<Call> Sequence::AsGemm(const Operands& operands) const {
  Call call{.input = type_,
            .output = type_,
            .m = static_cast<std::size_t>(operands.c.rows),
            .n = static_cast<std::size_t>(operands.c.columns),
            .k = static_cast<std::size_t>(operands.a.columns),
            .batch_count = static_cast<std::size_t>(operands.c.items)};
  const std::optional<Matrix<void>> c = AsColumnMajor(operands.c);
  if (!c || !TakeInput(operands.a, IsComplex(), call.a, call.transpose_a) ||
      !TakeInput(operands.b, IsComplex(), call.b, call.transpose_b)) {
    return std::nullopt;
  }
  call.c = *c;
  return call;
}

void Sequence::LaunchElementwise(Elementwise operation, AnyScalar alpha, AnyScalar beta,
                                 Operands operands) {
  if (operands.c.IsRowMajor()) operands = operands.Transposed(operation == Elementwise::kMultiply);
  Launch(alpha, beta, operands, [&](const RoutineKernels& kernels, bool /*with_scratch*/) {
    return kernels.PlanElementwise(operation, operands.a, operands.b, operands.c);
  });
}

// These kernels have a ladder of two rungs: the device's work-groups, and lone work-items.
void Sequence::Launch(AnyScalar alpha, AnyScalar beta, const Operands& operands,
                      const Planner& planner) {
  if (operands.c.IsEmpty()) return;
  runtime::Bindings bindings{.accumulator = type_,
                             .alpha = runtime::EncodeScalar(type_, alpha),
                             .beta = runtime::EncodeScalar(type_, beta)};
  bindings.Buffer(Slot::kA) = operands.a.buffer;
  bindings.Buffer(Slot::kB) = operands.b.buffer;
  bindings.Buffer(Slot::kC) = operands.c.buffer;
  Step(operands.c, [&](const Options& options) {
    runtime::Submission submission(session_.resources, queue_, options,
                                   runtime::ScratchCap(Device(), settings_));
    submission.Bind(bindings);
    RoutineKernels kernels = kernels_;
    for (bool with_scratch = true;;) {
      const bool is_last = settings_.strict || kernels.GroupSize() == 1;
      autogemm::Plan plan = planner(kernels, with_scratch);
      std::unique_ptr<runtime::LaunchRefusal> refusal;
      try {
        refusal = submission.TryEnqueue(
            PrepareKernel(session_, settings_, kernels, std::move(plan), is_last));
      } catch (const Error&) {
        refusal = std::make_unique<runtime::LaunchRefusal>(
            runtime::LaunchRefusal{runtime::CurrentFailure()});
      }
      if (refusal == nullptr) return submission.Finish();
      std::optional<Attempt>& failure = refusal->failure;
      if (failure) failure->variant = fmt::format("work-groups of {}", kernels.GroupSize());
      if (!failure || (refusal->uses_pool && runtime::IsAllocationFailure(*failure))) {
        with_scratch = false;
      } else if (is_last || runtime::BlamesTheCall(*failure)) {
        throw Error(failure->code, runtime::Describe(*failure), {*failure});
      } else {
        runtime::Log(LogLevel::kWarning,
                     fmt::format("{} steps down from {}", routine_, runtime::Describe(*failure)));
        kernels = kernels.Cautious();
      }
    }
  });
}

void Sequence::Step(const View& output, const std::function<void(const Options&)>& enqueue) {
  opencl::Event before = std::move(last_event_);
  if (before != nullptr) next_.wait_list = {before.get()};
  cl_event event = nullptr;
  next_.event = chained_ ? &event : nullptr;
  const auto give_up = [&](const Error& error) {
    session_.resources.shared->events.Hold(std::move(before));
    const bool modified = output_modified_ || (error.output_modified() && !output.is_scratch);
    return Error(error.code(),
                 fmt::format("{} failed, and {}. In its step {}: {}", routine_,
                             modified ? "may have written part of its output" : "wrote nothing",
                             steps_ + 1, error.what()),
                 error.attempts(), modified);
  };
  try {
    enqueue(next_);
  } catch (const Error& error) {
    throw give_up(error);
  } catch (const std::length_error& error) {
    throw give_up(Error(kInvalidDimension, error.what()));
  } catch (const std::bad_alloc&) {
    throw give_up(Error(CL_OUT_OF_HOST_MEMORY, "the host ran out of memory"));
  }
  ++steps_;
  output_modified_ |= !output.is_scratch;
  last_event_.reset(event);
  session_.resources.shared->events.Hold(std::move(before));
}

}  // namespace clgemm::routines
