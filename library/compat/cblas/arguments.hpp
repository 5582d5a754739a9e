// The arguments of Level-3 routines as BLAS's two interfaces pass them, and BLAS's way of refusing
// them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "clgemm/routines.hpp"
#include "library/compat/cblas/host_call.hpp"

namespace clgemm::cblas {

/// Any argument: an address, or an integer of which perhaps only the lower 32 bits are set.
using Word = std::intptr_t;

// CBLAS's enumerators.
inline constexpr int kRowMajor = 101;
inline constexpr int kColumnMajor = 102;
inline constexpr int kNoTranspose = 111;  ///< 112 transposes, and 113 conjugates too.

enum class Interface { kFortran, kCblas };

/// One exported function, whatever its spelling.
struct Function {
  Interface interface;
  DataType type;
  std::optional<Routine> routine;  ///< Empty for GEMM.
  const char* name;                ///< As "dgemm".
};

/// A valid call of any Level-3 routine.
struct BlasCall {
  bool is_gemm = true;
  RoutineCall terms;  ///< Without matrices. Its routine means nothing for GEMM.
  HostMatrix a;
  HostMatrix b;                          ///< Empty unless the routine has a B that it only reads.
  HostMatrix c;                          ///< What the routine writes: for TRMM and TRSM, their B.
  std::array<std::size_t, 3> extents{};  ///< The m, n and k of a GEMM of about the same work.
  bool works_in_place = false;           ///< As TRMM and TRSM do.

  bool IsEmpty() const { return extents[0] == 0 || extents[1] == 0; }
  /// If so, A and B must not be read.
  bool OnlyScales() const { return extents[2] == 0 || terms.alpha == 0.0; }
  bool ReadsC() const { return works_in_place ? terms.alpha != 0.0 : terms.beta != 0.0; }
};

/// The call, or the position of its first bad argument, counted from 1. A scalar's word is its
/// address in both interfaces.
std::variant<BlasCall, int> Decode(const Function& function, std::span<const Word> arguments,
                                   bool has_64_bit_integers);

/// Tells the program's error handler, or else prints BLAS's message.
void ReportBadArgument(const Function& function, int position);

/// `call` is a GEMM.
HostCall ToHostCall(const BlasCall& call);

}  // namespace clgemm::cblas
