// The implementations of a BLAS routine on square matrices that are timed against each other.
#pragma once

#include <functional>
#include <string>

#include "bench/engines/engine.hpp"
#include "bench/routines/sets.hpp"

namespace clgemm::bench {

/// Column-major and untransposed, with alpha 1 and beta 0. Triangles are lower, and stand on the
/// left. TRMM and TRSM work in place, on C.
struct SquareCall {
  BlasRoutine routine;
  DataType type;  ///< Float or double.
  std::size_t n;
  void* a;               ///< Each is a Buffer's handle.
  std::size_t a_offset;  ///< In elements.
  void* b;
  void* c;

  void* AddressOfA() const { return Advance(a, a_offset, type == DataType::kFloat ? 4 : 8); }
};

struct Contestant {
  std::string_view name;
  Allocate allocate;
  std::function<void(const SquareCall&)> run;  ///< Returns when the call is complete.
};

Contestant ClgemmRoutines(const OpenClSite& site);
/// libclgemm-cblas on host memory, made to use the site's device for every call.
Contestant BlasFront(const OpenClSite& site);
Contestant OpenBlasRoutines();

// Only in builds that found CUDA's headers.
Contestant CublasRoutines(const OpenClSite& site);
Contestant CublasXt(const OpenClSite& site);

}  // namespace clgemm::bench
