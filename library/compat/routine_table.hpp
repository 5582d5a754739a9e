// The routines beside GEMM as clBLAS and CLBlast declare them. Both keep BLAS's order of arguments,
// so one table serves both, and each front says only how an entry becomes a function.
//
// A front provides the types Layout, Side, Triangle, Transpose, Diagonal and Increment; overloads
// of ModeFrom and ScalarFrom, which convert its enumerators and scalars to clgemm's; and
// CLGEMM_DECLARE_SCRATCH, the parameter that its reductions have for scratch.
#pragma once

#include <cstddef>

#include "clgemm/routines.h"

// CLGEMM_ROUTINES(DEFINE) calls DEFINE(C name, C++ name, routine, type, signature, X) for each
// function that both libraries have. X is the letter of the scalars' type: S, D, C or Z.
#define CLGEMM_ROUTINES(DEFINE)                                     \
  CLGEMM_ROUTINES_OF_ANY_TYPE(DEFINE, S, S, CLGEMM_FLOAT)           \
  CLGEMM_ROUTINES_OF_ANY_TYPE(DEFINE, D, D, CLGEMM_DOUBLE)          \
  CLGEMM_ROUTINES_OF_ANY_TYPE(DEFINE, C, Sc, CLGEMM_COMPLEX_FLOAT)  \
  CLGEMM_ROUTINES_OF_ANY_TYPE(DEFINE, Z, Dz, CLGEMM_COMPLEX_DOUBLE) \
  CLGEMM_REAL_ROUTINES(DEFINE, S, CLGEMM_FLOAT)                     \
  CLGEMM_REAL_ROUTINES(DEFINE, D, CLGEMM_DOUBLE)                    \
  CLGEMM_COMPLEX_ROUTINES(DEFINE, C, S, CLGEMM_COMPLEX_FLOAT)       \
  CLGEMM_COMPLEX_ROUTINES(DEFINE, Z, D, CLGEMM_COMPLEX_DOUBLE)

// XR starts the names of routines that have a real result.
#define CLGEMM_ROUTINES_OF_ANY_TYPE(DEFINE, X, XR, type) \
  DEFINE(X##swap, Swap, CLGEMM_SWAP, type, SWAP, X)      \
  DEFINE(X##scal, Scal, CLGEMM_SCAL, type, SCAL, X)      \
  DEFINE(X##copy, Copy, CLGEMM_COPY, type, COPY, X)      \
  DEFINE(X##axpy, Axpy, CLGEMM_AXPY, type, AXPY, X)      \
  DEFINE(XR##nrm2, Nrm2, CLGEMM_NRM2, type, NORM, X)     \
  DEFINE(XR##asum, Asum, CLGEMM_ASUM, type, NORM, X)     \
  DEFINE(i##X##amax, Amax, CLGEMM_IAMAX, type, NORM, X)  \
  DEFINE(X##gemv, Gemv, CLGEMM_GEMV, type, GEMV, X)      \
  DEFINE(X##trsv, Trsv, CLGEMM_TRSV, type, TRSV, X)      \
  DEFINE(X##symm, Symm, CLGEMM_SYMM, type, SYMM, X)      \
  DEFINE(X##syrk, Syrk, CLGEMM_SYRK, type, SYRK, X)      \
  DEFINE(X##syr2k, Syr2k, CLGEMM_SYR2K, type, SYR2K, X)  \
  DEFINE(X##trmm, Trmm, CLGEMM_TRMM, type, TRMM, X)      \
  DEFINE(X##trsm, Trsm, CLGEMM_TRSM, type, TRMM, X)

#define CLGEMM_REAL_ROUTINES(DEFINE, X, type)       \
  DEFINE(X##dot, Dot, CLGEMM_DOT, type, DOT, X)     \
  DEFINE(X##symv, Symv, CLGEMM_SYMV, type, SYMV, X) \
  DEFINE(X##ger, Ger, CLGEMM_GER, type, GER, X)

// R is the letter of the real type. HER2K, which has scalars of both types, is left to the fronts.
#define CLGEMM_COMPLEX_ROUTINES(DEFINE, X, R, type) \
  DEFINE(X##dotu, Dotu, CLGEMM_DOT, type, DOT, X)   \
  DEFINE(X##dotc, Dotc, CLGEMM_DOTC, type, DOT, X)  \
  DEFINE(X##hemv, Hemv, CLGEMM_HEMV, type, SYMV, X) \
  DEFINE(X##geru, Geru, CLGEMM_GER, type, GER, X)   \
  DEFINE(X##gerc, Gerc, CLGEMM_GERC, type, GER, X)  \
  DEFINE(X##hemm, Hemm, CLGEMM_HEMM, type, SYMM, X) \
  DEFINE(X##herk, Herk, CLGEMM_HERK, type, SYRK, R)

// clang-format off

// The signatures, for a type T of alpha and U of beta. F is CLGEMM_DECLARE or CLGEMM_TAKE.
#define CLGEMM_SIGNATURE_SWAP(F, T, U) F##_SIZE(n) F##_VECTOR(cl_mem, x) F##_VECTOR(cl_mem, y)
#define CLGEMM_SIGNATURE_SCAL(F, T, U) F##_SIZE(n) F##_SCALAR(T, alpha) F##_VECTOR(cl_mem, x)
#define CLGEMM_SIGNATURE_COPY(F, T, U) F##_SIZE(n) F##_VECTOR(const cl_mem, x) F##_VECTOR(cl_mem, y)
#define CLGEMM_SIGNATURE_AXPY(F, T, U) \
  F##_SIZE(n) F##_SCALAR(T, alpha) F##_VECTOR(const cl_mem, x) F##_VECTOR(cl_mem, y)
#define CLGEMM_SIGNATURE_NORM(F, T, U) \
  F##_SIZE(n) F##_RESULT F##_VECTOR(const cl_mem, x) F##_SCRATCH
#define CLGEMM_SIGNATURE_DOT(F, T, U) \
  F##_SIZE(n) F##_RESULT F##_VECTOR(const cl_mem, x) F##_VECTOR(const cl_mem, y) F##_SCRATCH
#define CLGEMM_SIGNATURE_GEMV(F, T, U) \
  F##_MODE(Layout, layout) F##_MODE(Transpose, transpose_a) F##_SIZE(m) F##_SIZE(n) \
  F##_SCALAR(T, alpha) F##_MATRIX(const cl_mem, a) F##_VECTOR(const cl_mem, x) \
  F##_SCALAR(U, beta) F##_VECTOR(cl_mem, y)
#define CLGEMM_SIGNATURE_SYMV(F, T, U) \
  F##_MODE(Layout, layout) F##_MODE(Triangle, triangle) F##_SIZE(n) \
  F##_SCALAR(T, alpha) F##_MATRIX(const cl_mem, a) F##_VECTOR(const cl_mem, x) \
  F##_SCALAR(U, beta) F##_VECTOR(cl_mem, y)
#define CLGEMM_SIGNATURE_TRSV(F, T, U) \
  F##_MODE(Layout, layout) F##_MODE(Triangle, triangle) F##_MODE(Transpose, transpose_a) \
  F##_MODE(Diagonal, diagonal) F##_SIZE(n) F##_MATRIX(const cl_mem, a) F##_VECTOR(cl_mem, x)
#define CLGEMM_SIGNATURE_GER(F, T, U) \
  F##_MODE(Layout, layout) F##_SIZE(m) F##_SIZE(n) F##_SCALAR(T, alpha) \
  F##_VECTOR(const cl_mem, x) F##_VECTOR(const cl_mem, y) F##_MATRIX(cl_mem, a)
#define CLGEMM_SIGNATURE_SYMM(F, T, U) \
  F##_MODE(Layout, layout) F##_MODE(Side, side) F##_MODE(Triangle, triangle) \
  F##_SIZE(m) F##_SIZE(n) F##_SCALAR(T, alpha) F##_MATRIX(const cl_mem, a) \
  F##_MATRIX(const cl_mem, b) F##_SCALAR(U, beta) F##_MATRIX(cl_mem, c)
#define CLGEMM_SIGNATURE_SYRK(F, T, U) \
  F##_MODE(Layout, layout) F##_MODE(Triangle, triangle) F##_MODE(Transpose, transpose_a) \
  F##_SIZE(n) F##_SIZE(k) F##_SCALAR(T, alpha) F##_MATRIX(const cl_mem, a) \
  F##_SCALAR(U, beta) F##_MATRIX(cl_mem, c)
#define CLGEMM_SIGNATURE_SYR2K(F, T, U) \
  F##_MODE(Layout, layout) F##_MODE(Triangle, triangle) F##_MODE(Transpose, transpose_a) \
  F##_SIZE(n) F##_SIZE(k) F##_SCALAR(T, alpha) F##_MATRIX(const cl_mem, a) \
  F##_MATRIX(const cl_mem, b) F##_SCALAR(U, beta) F##_MATRIX(cl_mem, c)
#define CLGEMM_SIGNATURE_TRMM(F, T, U) \
  F##_MODE(Layout, layout) F##_MODE(Side, side) F##_MODE(Triangle, triangle) \
  F##_MODE(Transpose, transpose_a) F##_MODE(Diagonal, diagonal) F##_SIZE(m) F##_SIZE(n) \
  F##_SCALAR(T, alpha) F##_MATRIX(const cl_mem, a) F##_MATRIX(cl_mem, b)

// A signature as parameters, each followed by a comma. They are const where CLBlast's are, because
// MSVC mangles that into a symbol.
#define CLGEMM_DECLARE_MODE(Type, name) const Type name,
#define CLGEMM_DECLARE_SIZE(name) const size_t name,
#define CLGEMM_DECLARE_SCALAR(Type, name) const Type name,
#define CLGEMM_DECLARE_MATRIX(Buffer, name) \
  Buffer name, const size_t name##_offset, const size_t name##_ld,
#define CLGEMM_DECLARE_VECTOR(Buffer, name) \
  Buffer name, const size_t name##_offset, const Increment name##_increment,
#define CLGEMM_DECLARE_RESULT cl_mem result, const size_t result_offset,

// A signature as statements that fill `call`.
#define CLGEMM_TAKE_MODE(Type, name) call.name = ModeFrom(name);
#define CLGEMM_TAKE_SIZE(name) call.name = name;
#define CLGEMM_TAKE_SCALAR(Type, name) call.name = ScalarFrom(name);
#define CLGEMM_TAKE_MATRIX(Buffer, name) call.name = {name, name##_ld, name##_offset, 0};
#define CLGEMM_TAKE_VECTOR(Buffer, name) \
  call.name = {name, static_cast<ptrdiff_t>(name##_increment), name##_offset};
#define CLGEMM_TAKE_RESULT call.result = {result, result_offset};
#define CLGEMM_TAKE_SCRATCH

// clang-format on

#define CLGEMM_PARAMETERS(signature, T, U) CLGEMM_SIGNATURE_##signature(CLGEMM_DECLARE, T, U)

// Defines `call` from those parameters. The sizes that a routine lacks are 1, so that a front can
// refuse every 0.
#define CLGEMM_MAKE_CALL(routine, type, signature)                       \
  clgemm_routine_call call = clgemm_default_routine_call(routine, type); \
  call.m = call.k = 1;                                                   \
  CLGEMM_SIGNATURE_##signature(CLGEMM_TAKE, void, void)
