#include <limits>

#include "library/routines/levels.hpp"

namespace clgemm::routines {

using autogemm::Reduction;

void SwapVectors(const Arguments& arguments, Sequence& sequence) {
  const View x = arguments.X(arguments.call.n, kUpdated);
  const View y = arguments.Y(arguments.call.n, kUpdated);
  sequence.Swap(x, y);
}

// As in the reference BLAS, a negative increment leaves x alone, and alpha 0 keeps NaNs.
void ScaleVector(const Arguments& arguments, Sequence& sequence) {
  const AnyScalar alpha = arguments.Alpha();
  const View x = arguments.X(arguments.call.x.increment > 0 ? arguments.call.n : 0, kUpdated);
  if (alpha != 1.0) sequence.Add(alpha, x, 0, x);
}

void CopyVector(const Arguments& arguments, Sequence& sequence) {
  const View x = arguments.X(arguments.call.n, kRead);
  const View y = arguments.Y(arguments.call.n, kWritten);
  sequence.Copy(x, y);
}

void AddVector(const Arguments& arguments, Sequence& sequence) {
  const AnyScalar alpha = arguments.Alpha();
  const View x = arguments.X(arguments.call.n, ReadIf(alpha != 0.0));
  const View y = arguments.Y(arguments.call.n, kUpdated);
  if (alpha != 0.0) sequence.Add(alpha, x, 1, y);
}

void DotProduct(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const View x = arguments.X(call.n, kRead);
  const View y = arguments.Y(call.n, kRead);
  const View result = arguments.Result(call.type);
  sequence.Reduce(Reduction::kDot, call.routine == Routine::kDotc ? x.Conjugated() : x, y, result);
}

void ReduceVector(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const bool is_norm = call.routine == Routine::kNrm2;
  // As in the reference BLAS, the others find no elements unless the increment is positive.
  const std::size_t length = is_norm || call.x.increment > 0 ? call.n : 0;
  if (is_norm || call.routine == Routine::kAsum) {
    const View x = arguments.X(length, kRead);
    const View result =
        arguments.Result(autogemm::NeedsFp64(call.type) ? DataType::kDouble : DataType::kFloat);
    return sequence.Reduce(is_norm ? Reduction::kNorm : Reduction::kAbsoluteSum, x, {}, result);
  }
  if (call.first_index > 1) {
    runtime::Refuse(kInvalidArgument, "first_index is {}, but must be 0 or 1", call.first_index);
  }
  if (std::uint64_t{length} > std::numeric_limits<cl_uint>::max()) {
    runtime::Refuse(kInvalidDimension, "n is {}, but the index has to fit 32 bits", length);
  }
  const View x = arguments.X(length, kRead);
  const View result = arguments.Result(DataType::kInt32);
  sequence.Reduce(call.routine == Routine::kIamax ? Reduction::kLargest : Reduction::kSmallest, x,
                  {}, result, static_cast<std::int64_t>(call.first_index));
}

}  // namespace clgemm::routines
