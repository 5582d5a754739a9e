#include "library/compat/cblas/arguments.hpp"

#include <algorithm>
#include <complex>
#include <cstdio>
#include <string>
#include <utility>

// Weak references, rather than a look-up by name, make the linker export a program's own handlers.
extern "C" {
[[gnu::weak]] void xerbla_(const char* routine, const int* position, std::size_t routine_length);
[[gnu::weak]] void cblas_xerbla(int position, const char* routine, const char* format, ...);
[[gnu::weak]] extern int RowMajorStrg;
}

namespace clgemm::cblas {
namespace {

char Capital(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

bool IsTranspose(int value) { return value >= kNoTranspose && value <= kNoTranspose + 2; }

AnyScalar ReadScalar(DataType type, const void* scalar) {
  switch (type) {
    case DataType::kFloat:
      return *static_cast<const float*>(scalar);
    case DataType::kDouble:
      return *static_cast<const double*>(scalar);
    case DataType::kComplexFloat:
      return *static_cast<const std::complex<float>*>(scalar);
    default:
      return *static_cast<const std::complex<double>*>(scalar);
  }
}

HostInput ToInput(const void* data, int ld, int transpose) {
  return {static_cast<const std::byte*>(data), static_cast<std::size_t>(ld),
          static_cast<Transpose>(transpose - kNoTranspose)};
}

}  // namespace

int TransposeFromLetter(char letter) {
  const std::optional<Transpose> transpose = autogemm::ParseTranspose(Capital(letter));
  return transpose ? kNoTranspose + static_cast<int>(*transpose) : 0;
}

std::optional<int> FindBadArgument(const BlasArguments& arguments) {
  const auto least_ld = [&](int transpose, int rows, int columns) {
    const bool by_columns = (arguments.layout == kColumnMajor) == (transpose == kNoTranspose);
    return std::max(1, by_columns ? rows : columns);
  };
  if (arguments.layout != kRowMajor && arguments.layout != kColumnMajor) return 1;
  if (!IsTranspose(arguments.transpose_a)) return 2;
  if (!IsTranspose(arguments.transpose_b)) return 3;
  if (arguments.m < 0) return 4;
  if (arguments.n < 0) return 5;
  if (arguments.k < 0) return 6;
  if (arguments.lda < least_ld(arguments.transpose_a, arguments.m, arguments.k)) return 9;
  if (arguments.ldb < least_ld(arguments.transpose_b, arguments.k, arguments.n)) return 11;
  if (arguments.ldc < least_ld(kNoTranspose, arguments.m, arguments.n)) return 14;
  return std::nullopt;
}

void ReportToCblas(DataType type, int position) {
  const std::string routine = std::string("cblas_") + PrefixOf(type) + "gemm";
  if (cblas_xerbla == nullptr) {
    std::fprintf(stderr, "Parameter %d to routine %s was incorrect\n", position, routine.c_str());
    return;
  }
  // While this is set, Netlib's handler takes positions for those of a call with swapped operands.
  if (&RowMajorStrg != nullptr) RowMajorStrg = 0;
  cblas_xerbla(position, routine.c_str(), "");
}

void ReportToFortran(DataType type, int position) {
  const std::string routine = Capital(PrefixOf(type)) + std::string("GEMM ");
  const int fortran_position = position - 1;  // There is no layout.
  if (xerbla_ == nullptr) {
    std::fprintf(stderr, " ** On entry to %s parameter number %2d had an illegal value\n",
                 routine.c_str(), fortran_position);
    return;
  }
  xerbla_(routine.c_str(), &fortran_position, routine.size());
}

HostCall ToHostCall(const BlasArguments& arguments) {
  HostCall call = {.type = arguments.type,
                   .m = static_cast<std::size_t>(arguments.m),
                   .n = static_cast<std::size_t>(arguments.n),
                   .k = static_cast<std::size_t>(arguments.k),
                   .alpha = ReadScalar(arguments.type, arguments.alpha),
                   .beta = ReadScalar(arguments.type, arguments.beta),
                   .a = ToInput(arguments.a, arguments.lda, arguments.transpose_a),
                   .b = ToInput(arguments.b, arguments.ldb, arguments.transpose_b),
                   .c = static_cast<std::byte*>(arguments.c),
                   .ldc = static_cast<std::size_t>(arguments.ldc)};
  if (arguments.layout == kRowMajor) {
    std::swap(call.m, call.n);
    std::swap(call.a, call.b);
  }
  return call;
}

char PrefixOf(DataType type) {
  if (autogemm::IsComplex(type)) return autogemm::NeedsFp64(type) ? 'z' : 'c';
  return autogemm::NeedsFp64(type) ? 'd' : 's';
}

}  // namespace clgemm::cblas
