// Finds the BLAS underneath this library: the one that the program would have called without it.
#pragma once

#include <string>

namespace clgemm::cblas {

/// How one kind of BLAS spells its functions: "<prefix>dgemm<fortran_suffix>" and
/// "<prefix>cblas_dgemm<cblas_suffix>".
struct Spelling {
  const char* prefix;
  const char* fortran_suffix;
  const char* cblas_suffix;
};

/// One routine in one precision. What the BLAS lacks is null.
struct HostBlas {
  void* fortran = nullptr;
  void* cblas = nullptr;
  bool has_64_bit_integers = false;  ///< If so, the program passes those.
};

/// `routine` is as "dgemm".
HostBlas FindHostBlas(const Spelling& spelling, const std::string& routine);

}  // namespace clgemm::cblas
