// Products with a triangle in them, by halving: the blocks on the diagonal go through scratch, and
// those between them are ordinary products. All the blocks of one size form one batch, so the
// number of launches grows only with the logarithm of the number of blocks.
#pragma once

#include "library/routines/sequence.hpp"

namespace clgemm::routines {

/// C = alpha * A * B + beta * C, where C is a triangle.
void MultiplyIntoTriangle(Sequence& sequence, AnyScalar alpha, const View& a, const View& b,
                          AnyScalar beta, const View& c);

/// The same, where A is a triangle, with or without its mirror image.
void MultiplyByTriangle(Sequence& sequence, AnyScalar alpha, const View& a, const View& b,
                        AnyScalar beta, const View& c);

/// B = alpha * A * B, where A is a triangle and alpha is not zero.
void MultiplyInPlace(Sequence& sequence, AnyScalar alpha, const View& a, const View& b);

/// B = alpha * inverse(A) * B, likewise. No block is inverted, so it is as stable as substitution.
void Solve(Sequence& sequence, AnyScalar alpha, const View& a, const View& b);

}  // namespace clgemm::routines
