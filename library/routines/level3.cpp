#include "library/routines/blocks.hpp"
#include "library/routines/levels.hpp"

namespace clgemm::routines {
namespace {

// B * A is the transpose of A' * B', so the right side is the left one on transposed views.
View OnTheLeft(const RoutineCall& call, const View& view) {
  return call.side == Side::kLeft ? view : view.Transposed();
}

std::size_t OrderOfA(const RoutineCall& call) { return call.side == Side::kLeft ? call.m : call.n; }

// The transpose that makes an update symmetric or Hermitian. On complex types BLAS refuses the
// other one.
Transpose MirrorOf(const Arguments& arguments) {
  const RoutineCall& call = arguments.call;
  const Transpose mirror = arguments.IsHermitian() ? Transpose::kConjugate : Transpose::kYes;
  const bool is_other = call.transpose_a != Transpose::kNo && call.transpose_a != mirror;
  if (is_other && autogemm::IsComplex(call.type)) {
    runtime::Refuse(kInvalidArgument, "transpose_a {}",
                    arguments.IsHermitian() ? "does not conjugate, which a Hermitian update must"
                                            : "conjugates, which a symmetric update cannot");
  }
  return mirror;
}

}  // namespace

void TriangleOfProduct(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const AnyScalar alpha = arguments.Alpha();
  const AnyScalar beta = arguments.Beta();
  const View a = arguments.A(call.n, call.k, ReadIf(alpha != 0.0), call.transpose_a);
  const View b = arguments.B(call.k, call.n, ReadIf(alpha != 0.0), call.transpose_b);
  MultiplyIntoTriangle(sequence, alpha, a, b, beta, arguments.TriangleOfC(ScaledBy(beta)));
}

void SymmetricTimesMatrix(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const AnyScalar alpha = arguments.Alpha();
  const AnyScalar beta = arguments.Beta();
  const Access inputs = ReadIf(alpha != 0.0 && call.m > 0 && call.n > 0);
  const View a = OnTheLeft(call, arguments.SymmetricA(OrderOfA(call), inputs));
  const View b = OnTheLeft(call, arguments.B(call.m, call.n, inputs));
  const View c = OnTheLeft(call, arguments.C(call.m, call.n, kUpdated));
  MultiplyByTriangle(sequence, alpha, a, b, beta, c);
}

void RankKUpdate(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const Transpose mirror = MirrorOf(arguments);
  const AnyScalar alpha = arguments.Alpha(arguments.IsHermitian());
  const AnyScalar beta = arguments.Beta(arguments.IsHermitian());
  const View a = arguments.A(call.n, call.k, ReadIf(alpha != 0.0), call.transpose_a);
  const View c = arguments.TriangleOfC(ScaledBy(beta));
  MultiplyIntoTriangle(sequence, alpha, a, a.Op(mirror), beta, c);
}

void RankTwoKUpdate(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const Transpose mirror = MirrorOf(arguments);
  const AnyScalar alpha = arguments.Alpha();
  const AnyScalar beta = arguments.Beta(arguments.IsHermitian());
  const View a = arguments.A(call.n, call.k, ReadIf(alpha != 0.0), call.transpose_a);
  const View b = arguments.B(call.n, call.k, ReadIf(alpha != 0.0), call.transpose_a);
  const View c = arguments.TriangleOfC(kUpdated);
  MultiplyIntoTriangle(sequence, alpha, a, b.Op(mirror), beta, c);
  MultiplyIntoTriangle(sequence, arguments.IsHermitian() ? std::conj(alpha) : alpha, b,
                       a.Op(mirror), 1, c);
}

void TriangleOnMatrix(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const AnyScalar alpha = arguments.Alpha();
  const bool multiplies = alpha != 0.0 && call.m > 0 && call.n > 0;
  const View a = OnTheLeft(call, arguments.TriangularA(OrderOfA(call), ReadIf(multiplies)));
  const View b = OnTheLeft(call, arguments.B(call.m, call.n, ScaledBy(alpha)));
  if (!multiplies) return sequence.Scale(0, b);
  (call.routine == Routine::kTrsm ? Solve : MultiplyInPlace)(sequence, alpha, a, b);
}

}  // namespace clgemm::routines
