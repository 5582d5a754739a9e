// The routines, by BLAS's levels. Each takes all its operands from the arguments, which checks
// them, before it adds anything to the sequence.
#pragma once

#include "library/routines/arguments.hpp"
#include "library/routines/sequence.hpp"

namespace clgemm::routines {

// level1.cpp: vectors.
void SwapVectors(const Arguments& arguments, Sequence& sequence);
void ScaleVector(const Arguments& arguments, Sequence& sequence);
void CopyVector(const Arguments& arguments, Sequence& sequence);
void AddVector(const Arguments& arguments, Sequence& sequence);
void DotProduct(const Arguments& arguments, Sequence& sequence);
void ReduceVector(const Arguments& arguments, Sequence& sequence);

// level2.cpp: a matrix and vectors.
void MatrixTimesVector(const Arguments& arguments, Sequence& sequence);
void SymmetricTimesVector(const Arguments& arguments, Sequence& sequence);
void SolveForVector(const Arguments& arguments, Sequence& sequence);
void RankOneUpdate(const Arguments& arguments, Sequence& sequence);

// level3.cpp: matrices.
void TriangleOfProduct(const Arguments& arguments, Sequence& sequence);
void SymmetricTimesMatrix(const Arguments& arguments, Sequence& sequence);
void RankKUpdate(const Arguments& arguments, Sequence& sequence);
void RankTwoKUpdate(const Arguments& arguments, Sequence& sequence);
void TriangleOnMatrix(const Arguments& arguments, Sequence& sequence);

}  // namespace clgemm::routines
