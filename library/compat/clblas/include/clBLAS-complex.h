/* clBLAS's complex scalars. */
#ifndef CLGEMM_CLBLAS_COMPLEX_H
#define CLGEMM_CLBLAS_COMPLEX_H

/* NOLINTBEGIN: clBLAS chose these names, and this is C. */

#include <CL/cl.h>

typedef cl_float2 FloatComplex;
typedef cl_double2 DoubleComplex;

#define CREAL(value) ((value).s[0])
#define CIMAG(value) ((value).s[1])

/* __inline, because programs written for clBLAS may be C89. */
static __inline FloatComplex floatComplex(float real, float imag) {
  FloatComplex value;
  CREAL(value) = real;
  CIMAG(value) = imag;
  return value;
}

static __inline DoubleComplex doubleComplex(double real, double imag) {
  DoubleComplex value;
  CREAL(value) = real;
  CIMAG(value) = imag;
  return value;
}

/* NOLINTEND */

#endif
