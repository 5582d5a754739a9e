#include "library/routines/blocks.hpp"
#include "library/routines/levels.hpp"

namespace clgemm::routines {
namespace {

// A vector as GEMM can take it: where it lies, or as a copy. GEMM cannot step backwards, and it
// writes with gaps only by transposing the product, which a conjugated matrix forbids. If there is
// no scratch, Sequence::Multiply takes the vector where it lies, more slowly.
class StagedVector {
 public:
  StagedVector(Sequence& sequence, const View& vector, Access access)
      : sequence_(sequence), vector_(vector) {
    const bool has_gaps = access.writes && vector.row_step > 1 && sequence.IsComplex();
    if (vector.rows > 1 && (vector.row_step < 0 || has_gaps)) copy_ = sequence.Borrow(vector);
    if (copy_ != nullptr && access.reads) sequence.Copy(vector, copy_->view);
  }

  const View& view() const { return copy_ != nullptr ? copy_->view : vector_; }

  void WriteBack() const {
    if (copy_ != nullptr) sequence_.Copy(copy_->view, vector_);
  }

 private:
  Sequence& sequence_;
  View vector_;
  std::unique_ptr<Scratch> copy_;
};

// y = alpha * A * x + beta * y. As in BLAS, an empty A leaves y as it is.
void MultiplyVector(const Arguments& arguments, Sequence& sequence, const View& a) {
  const AnyScalar alpha = arguments.Alpha();
  const AnyScalar beta = arguments.Beta();
  const bool in_blocks = a.Is(View::kMirrored);
  arguments.RequireIncrements();
  if (a.IsEmpty()) return;
  const View x = arguments.X(static_cast<std::size_t>(a.columns), ReadIf(alpha != 0.0));
  const View y =
      arguments.Y(static_cast<std::size_t>(a.rows), in_blocks ? kUpdated : ScaledBy(beta));
  if (alpha == 0.0) return sequence.Scale(beta, y);

  const StagedVector input(sequence, x, kRead);
  const StagedVector output(sequence, y, ScaledBy(beta));
  if (in_blocks) {
    MultiplyByTriangle(sequence, alpha, a, input.view(), beta, output.view());
  } else {
    sequence.Multiply(alpha, a, input.view(), beta, output.view());
  }
  output.WriteBack();
}

}  // namespace

void MatrixTimesVector(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const View a = arguments.A(call.m, call.n, ReadIf(arguments.Alpha() != 0.0));
  MultiplyVector(arguments, sequence, a.Op(call.transpose_a));
}

void SymmetricTimesVector(const Arguments& arguments, Sequence& sequence) {
  const View a = arguments.SymmetricA(arguments.call.n, ReadIf(arguments.Alpha() != 0.0));
  MultiplyVector(arguments, sequence, a);
}

void SolveForVector(const Arguments& arguments, Sequence& sequence) {
  const View a = arguments.TriangularA(arguments.call.n, kRead);
  const View x = arguments.X(arguments.call.n, kUpdated);
  // The kernel that solves a small triangle takes any increment.
  if (a.rows <= sequence.LargestTriangle()) return Solve(sequence, 1, a, x);
  const StagedVector staged(sequence, x, kUpdated);
  Solve(sequence, 1, a, staged.view());
  staged.WriteBack();
}

void RankOneUpdate(const Arguments& arguments, Sequence& sequence) {
  const RoutineCall& call = arguments.call;
  const AnyScalar alpha = arguments.Alpha();
  arguments.RequireIncrements();
  const View a = arguments.A(call.m, call.n, kUpdated);
  const View x = arguments.X(call.m, ReadIf(alpha != 0.0 && !a.IsEmpty()));
  const View y = arguments.Y(call.n, ReadIf(alpha != 0.0 && !a.IsEmpty()));
  const Transpose op = call.routine == Routine::kGerc ? Transpose::kConjugate : Transpose::kYes;
  sequence.Multiply(alpha, x, y.Op(op), 1, a);
}

}  // namespace clgemm::routines
