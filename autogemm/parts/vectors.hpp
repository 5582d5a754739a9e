// How wide a kernel's accesses may be: the host's half of vectors.cl.
#pragma once

#include "autogemm/model/problem.hpp"

namespace clgemm::autogemm {

/// Bytes of the widest vector, up to `max_elements`, that is aligned in every column of the input
/// and never runs past its end. At least one element.
int InputVectorBytes(const Problem& problem, Side side, int max_elements = kMaxAlignment);

/// The same for C and the addend.
int OutputVectorBytes(const Problem& problem, int max_elements = kMaxAlignment);

/// Whether every column of A, B and C starts on kMaxAlignment bytes.
bool IsAligned(const Problem& problem);

}  // namespace clgemm::autogemm
