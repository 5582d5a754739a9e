#include "library/compat/cblas/arguments.hpp"

#include <algorithm>
#include <complex>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

// Weak references, rather than a look-up by name, make the linker export a program's own handlers.
extern "C" {
[[gnu::weak]] void xerbla_(const char* routine, const int* position, std::size_t routine_length);
[[gnu::weak]] void cblas_xerbla(int position, const char* routine, const char* format, ...);
[[gnu::weak]] extern int RowMajorStrg;
}

namespace clgemm::cblas {
namespace {

template <typename T>
const T& At(Word address) {
  return *reinterpret_cast<const T*>(address);
}

char Capital(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

/// Takes the arguments in order, and remembers the first that is bad.
class Reader {
 public:
  Reader(const Function& function, std::span<const Word> arguments, bool has_64_bit_integers)
      : function_(function), arguments_(arguments), is_wide_(has_64_bit_integers) {}

  int first_bad() const { return first_bad_; }

  /// Refuses the last argument unless `is_valid`.
  void Require(bool is_valid) {
    if (!is_valid && first_bad_ == 0) first_bad_ = static_cast<int>(taken_);
  }

  /// Fortran passes one of `letters`, and CBLAS a number from `first_number` on. Both follow the
  /// order of the enumeration.
  template <typename Enumeration>
  Enumeration Choice(std::string_view letters, int first_number) {
    const std::size_t index =
        function_.interface == Interface::kFortran
            ? letters.find(Capital(At<char>(Next())))
            : static_cast<std::size_t>(static_cast<std::int32_t>(Next())) - first_number;
    Require(index < letters.size());
    return static_cast<Enumeration>(index < letters.size() ? index : 0);
  }

  /// Real matrices take a conjugate transpose for a plain one.
  Transpose Operation() {
    const auto transpose = Choice<Transpose>("NTC", kNoTranspose);
    const bool is_real = !autogemm::IsComplex(function_.type);
    return is_real && transpose == Transpose::kConjugate ? Transpose::kYes : transpose;
  }

  std::size_t Size() {
    std::int64_t size = Next();
    if (function_.interface == Interface::kFortran) {
      size = is_wide_ ? At<std::int64_t>(size) : At<std::int32_t>(size);
    } else if (!is_wide_) {
      size = static_cast<std::int32_t>(size);
    }
    Require(size >= 0);
    return static_cast<std::size_t>(size);
  }

  AnyScalar Scalar(bool is_real) {
    const Word address = Next();
    if (first_bad_ != 0) return 0;
    const bool is_double = autogemm::NeedsFp64(function_.type);
    if (is_real || !autogemm::IsComplex(function_.type)) {
      return is_double ? At<double>(address) : At<float>(address);
    }
    return is_double ? At<std::complex<double>>(address)
                     : AnyScalar(At<std::complex<float>>(address));
  }

  /// An address and a leading dimension, of a matrix that is `rows` by `columns` after `transpose`.
  HostMatrix Stored(Layout layout, std::size_t rows, std::size_t columns,
                    Transpose transpose = Transpose::kNo) {
    if ((layout == Layout::kColumnMajor) != (transpose == Transpose::kNo)) std::swap(rows, columns);
    auto* const data = reinterpret_cast<std::byte*>(Next());
    const std::size_t ld = Size();
    Require(ld >= std::max<std::size_t>(rows, 1));
    return {data, ld, rows, columns};
  }

 private:
  Word Next() { return arguments_[taken_++]; }

  const Function& function_;
  std::span<const Word> arguments_;
  bool is_wide_;
  std::size_t taken_ = 0;
  int first_bad_ = 0;
};

Triangle ReadTriangle(Reader& in) { return in.Choice<Triangle>("UL", 121); }

void ReadGemm(Reader& in, BlasCall& call) {
  RoutineCall& terms = call.terms;
  terms.transpose_a = in.Operation();
  terms.transpose_b = in.Operation();
  call.extents = {terms.m = in.Size(), terms.n = in.Size(), terms.k = in.Size()};
  terms.alpha = in.Scalar(false);
  call.a = in.Stored(terms.layout, terms.m, terms.k, terms.transpose_a);
  call.b = in.Stored(terms.layout, terms.k, terms.n, terms.transpose_b);
  terms.beta = in.Scalar(false);
  call.c = in.Stored(terms.layout, terms.m, terms.n);
}

/// SYMM, HEMM, TRMM and TRSM, whose A is square and stands on either side of B.
void ReadSided(Reader& in, BlasCall& call) {
  RoutineCall& terms = call.terms;
  call.works_in_place = terms.routine == Routine::kTrmm || terms.routine == Routine::kTrsm;
  terms.side = in.Choice<Side>("LR", 141);
  terms.triangle = ReadTriangle(in);
  if (call.works_in_place) {
    terms.transpose_a = in.Operation();
    terms.diagonal = in.Choice<Diagonal>("NU", 131);
  }
  terms.m = in.Size();
  terms.n = in.Size();
  const std::size_t order = terms.side == Side::kLeft ? terms.m : terms.n;
  call.extents = {terms.m, terms.n, order};
  terms.alpha = in.Scalar(false);
  call.a = in.Stored(terms.layout, order, order);
  if (!call.works_in_place) {
    call.b = in.Stored(terms.layout, terms.m, terms.n);
    terms.beta = in.Scalar(false);
  }
  call.c = in.Stored(terms.layout, terms.m, terms.n);
}

/// SYRK, HERK, SYR2K and HER2K, which write one triangle of C.
void ReadRankUpdate(Reader& in, BlasCall& call) {
  RoutineCall& terms = call.terms;
  const bool is_hermitian = terms.routine == Routine::kHerk || terms.routine == Routine::kHer2k;
  terms.triangle = ReadTriangle(in);
  terms.transpose_a = in.Operation();
  in.Require(terms.transpose_a != (is_hermitian ? Transpose::kYes : Transpose::kConjugate));
  terms.n = in.Size();
  terms.k = in.Size();
  call.extents = {terms.n, terms.n, terms.k};
  terms.alpha = in.Scalar(terms.routine == Routine::kHerk);
  call.a = in.Stored(terms.layout, terms.n, terms.k, terms.transpose_a);
  if (terms.routine == Routine::kSyr2k || terms.routine == Routine::kHer2k) {
    call.b = in.Stored(terms.layout, terms.n, terms.k, terms.transpose_a);
  }
  terms.beta = in.Scalar(is_hermitian);
  call.c = in.Stored(terms.layout, terms.n, terms.n);
  const bool is_upper =
      (terms.triangle == Triangle::kUpper) == (terms.layout == Layout::kColumnMajor);
  call.c.part = is_upper ? HostMatrix::Part::kUpper : HostMatrix::Part::kLower;
}

}  // namespace

std::variant<BlasCall, int> Decode(const Function& function, std::span<const Word> arguments,
                                   bool has_64_bit_integers) {
  Reader in(function, arguments, has_64_bit_integers);
  BlasCall call{
      .is_gemm = !function.routine, .terms = {.type = function.type}, .a = {}, .b = {}, .c = {}};
  if (function.interface == Interface::kCblas)
    call.terms.layout = in.Choice<Layout>("RC", kRowMajor);
  if (call.is_gemm) {
    ReadGemm(in, call);
  } else {
    call.terms.routine = *function.routine;
    constexpr std::array kSided = {Routine::kSymm, Routine::kHemm, Routine::kTrmm, Routine::kTrsm};
    (std::ranges::count(kSided, call.terms.routine) > 0 ? ReadSided : ReadRankUpdate)(in, call);
  }
  if (in.first_bad() != 0) return in.first_bad();
  return call;
}

void ReportBadArgument(const Function& function, int position) {
  if (function.interface == Interface::kCblas) {
    const std::string routine = std::string("cblas_") + function.name;
    if (cblas_xerbla == nullptr) {
      std::fprintf(stderr, "Parameter %d to routine %s was incorrect\n", position, routine.c_str());
      return;
    }
    // While this is set, Netlib's handler takes positions for those of a call with swapped
    // operands.
    if (&RowMajorStrg != nullptr) RowMajorStrg = 0;
    return cblas_xerbla(position, routine.c_str(), "");
  }
  std::string routine = function.name;
  std::ranges::transform(routine, routine.begin(), Capital);
  routine.resize(6, ' ');
  if (xerbla_ != nullptr) return xerbla_(routine.c_str(), &position, routine.size());
  std::fprintf(stderr, " ** On entry to %s parameter number %2d had an illegal value\n",
               routine.c_str(), position);
}

HostCall ToHostCall(const BlasCall& call) {
  const RoutineCall& terms = call.terms;
  HostCall gemm = {.type = terms.type,
                   .m = terms.m,
                   .n = terms.n,
                   .k = terms.k,
                   .alpha = terms.alpha,
                   .beta = terms.beta,
                   .a = {call.a.data, call.a.ld, terms.transpose_a},
                   .b = {call.b.data, call.b.ld, terms.transpose_b},
                   .c = call.c.data,
                   .ldc = call.c.ld};
  if (terms.layout == Layout::kRowMajor) {
    std::swap(gemm.m, gemm.n);
    std::swap(gemm.a, gemm.b);
  }
  return gemm;
}

}  // namespace clgemm::cblas
