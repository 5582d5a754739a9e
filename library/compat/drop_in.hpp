// What the drop-in libraries share.
#pragma once

#include <complex>

#include "clgemm/clgemm.h"

#ifdef _WIN32
#define CLGEMM_DROP_IN __declspec(dllexport)
#else
#define CLGEMM_DROP_IN __attribute__((visibility("default")))
#endif

namespace clgemm::compat {

inline clgemm_scalar ScalarFrom(double value) { return {value, 0}; }
inline clgemm_scalar ScalarFrom(std::complex<double> value) { return {value.real(), value.imag()}; }
inline clgemm_scalar ScalarFrom(cl_float2 value) { return {value.s[0], value.s[1]}; }
inline clgemm_scalar ScalarFrom(cl_double2 value) { return {value.s[0], value.s[1]}; }

}  // namespace clgemm::compat
