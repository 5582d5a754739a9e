// GEMM's arguments as BLAS's two interfaces pass them, and BLAS's way of refusing them.
#pragma once

#include <optional>

#include "library/compat/cblas/host_call.hpp"

namespace clgemm::cblas {

// CBLAS's enumerators.
inline constexpr int kRowMajor = 101;
inline constexpr int kColumnMajor = 102;
inline constexpr int kNoTranspose = 111;  ///< 112 transposes, and 113 conjugates too.

struct BlasArguments {
  DataType type;
  int layout;
  int transpose_a;
  int transpose_b;
  int m;
  int n;
  int k;
  const void* alpha;
  const void* a;
  int lda;
  const void* b;
  int ldb;
  const void* beta;
  void* c;
  int ldc;
};

/// From Fortran's letter to CBLAS's number; 0 if it is none of N, T and C.
int TransposeFromLetter(char letter);

/// The position among cblas_?gemm's arguments of the first bad one, counted from 1.
std::optional<int> FindBadArgument(const BlasArguments& arguments);

/// Tell the program's or its BLAS's error handler, or else print BLAS's message. `position` is
/// FindBadArgument's.
void ReportToCblas(DataType type, int position);
void ReportToFortran(DataType type, int position);

/// The arguments are valid.
HostCall ToHostCall(const BlasArguments& arguments);

/// 's', 'd', 'c' or 'z'.
char PrefixOf(DataType type);

}  // namespace clgemm::cblas
