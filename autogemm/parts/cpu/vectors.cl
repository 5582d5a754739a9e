// Vectors for CPUs, LANES real numbers wide. A complex element fills two neighbouring lanes.

#include "formats/formats.cl"

// Compilers that target the host directly take clang's extensions; those that go through SPIR may
// not.
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
#define NATIVE_CLANG 1
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 3)
#else
#define NATIVE_CLANG 0
#define PREFETCH(address)
#endif
#define CACHE_LINE 64

// Unless helpers are static, PoCL also compiles each of them by itself and keeps it in the binary.
#if NATIVE_CLANG && __OPENCL_C_VERSION__ >= 120
#undef ALWAYS_INLINE
#define ALWAYS_INLINE static __attribute__((always_inline))
#endif

// Some drivers print warnings. These are about conditions that a configuration decides, and about
// calls that are all inlined.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wpsabi"
#endif

// For a kernel's whole body. PoCL copies whatever is inlined in a kernel into several launchers,
// and compiles each. LLVM splits 512-bit vectors in a function that does not ask for them.
#if NATIVE_CLANG
#define COMPILED_ONCE __attribute__((noinline, min_vector_width(LANES * REAL_SIZE * 8)))
#else
#define COMPILED_ONCE
#endif

// Bytes are multiplied as floats, which is faster than 32-bit integers and is exact for sums of up
// to 1024 products. The host keeps blocks of k that short. With BYTE_DOTS, lanes hold integers'
// bits.
#if IS_INTEGER
#define LANE float
#else
#define LANE REAL
#endif
#define PARTS (IS_COMPLEX ? 2 : 1)
#define VECTOR_ELEMENTS (LANES / PARTS)

typedef LANE lane_t;
typedef JOIN(LANE, LANES) vector_t;
typedef JOIN(REAL, LANES) acc_vector_t;
#define ZERO_VECTOR ((vector_t)((lane_t)0))

// STORED is one lane as A and B hold it.
#if IS_16_BIT
#define STORED ushort
#elif IS_INTEGER
#define STORED char
#elif IS_FLOAT8
#define STORED uchar
#else
#define STORED REAL
#endif
typedef STORED stored_t;

// Accesses that are aligned only as their scalars are. PoCL's vloadn and vstoren go lane by lane,
// and its optimiser takes long to join them again; Mesa's Clover aborts on them.
#ifdef __clang__
#define UNALIGNED(type, width)                \
  struct __attribute__((packed, may_alias)) { \
    JOIN(type, width) value;                  \
  }
#define LOAD(type, width, address) (((const __global UNALIGNED(type, width)*)(address))->value)
#define STORE(space, type, width, x, address) \
  ((space UNALIGNED(type, width)*)(address))->value = (x)
#define CONVERT(type, width, x) __builtin_convertvector(x, JOIN(type, width))
#else
#define LOAD(type, width, address) JOIN(vload, width)(0, address)
#define STORE(space, type, width, x, address) JOIN(vstore, width)(x, 0, address)
#define CONVERT(type, width, x) JOIN(JOIN(convert_, type), width)(x)
#endif

typedef union {
  vector_t vector;
  lane_t at[LANES];
} Lanes;

ALWAYS_INLINE lane_t ToLane(const stored_t x) {
#if IS_16_BIT || IS_FLOAT8
  return InputToAcc(x);
#else
  return (lane_t)x;
#endif
}

// Sums as the epilogue takes them.
ALWAYS_INLINE acc_vector_t ToAccVector(const vector_t x) {
#if defined(BYTE_DOTS) && BYTE_DOTS
  return JOIN(as_uint, LANES)(x);
#elif IS_INTEGER
  return JOIN(as_uint, LANES)(CONVERT(int, LANES, x));
#else
  return x;
#endif
}

// Elsewhere vload_half and vstore_half are slow, or abort.
#if NATIVE_CLANG && (defined(__F16C__) || defined(__aarch64__))
#define CONVERTS_HALF 1
#else
#define CONVERTS_HALF 0
#endif

// Bodies of functions that read `width` lanes of a narrow type.
#if CONVERTS_HALF
#define RETURN_SCALED_HALVES(space, width, source, factor) \
  return JOIN(vload_half, width)(0, (const space half*)(source)) * (factor)
#else
#define RETURN_SCALED_HALVES(space, width, source, factor)                \
  union {                                                                 \
    JOIN(float, width) vector;                                            \
    float at[width];                                                      \
  } lanes;                                                                \
  UNROLL                                                                  \
  for (int i = 0; i < width; ++i) lanes.at[i] = HalfToFloat((source)[i]); \
  return lanes.vector * (factor)
#endif
#define RETURN_HALVES(width, source) RETURN_SCALED_HALVES(__global, width, source, 1.0f)
#define RETURN_BFLOAT16S(width, source) \
  return JOIN(as_float, width)(CONVERT(uint, width, LOAD(ushort, width, source)) << 16)
#define RETURN_FLOAT8S(type, width, source)                                         \
  const JOIN(uint, width) bytes = CONVERT(uint, width, LOAD(uchar, width, source)); \
  union {                                                                           \
    JOIN(ushort, width) vector;                                                     \
    ushort at[width];                                                               \
  } halves;                                                                         \
  halves.vector = CONVERT(ushort, width, FLOAT8_AS_HALF(type, bytes));              \
  RETURN_SCALED_HALVES(__private, width, halves.at, FLOAT8_FACTOR(type))

// The same for A or B.
#if INPUT_TYPE == TYPE_HALF
#define RETURN_LANES RETURN_HALVES
#elif INPUT_TYPE == TYPE_BFLOAT16
#define RETURN_LANES RETURN_BFLOAT16S
#elif IS_FLOAT8
#define RETURN_LANES(width, source) RETURN_FLOAT8S(INPUT_TYPE, width, source)
#elif IS_INTEGER
#define RETURN_LANES(width, source) return CONVERT(float, width, LOAD(char, width, source))
#else
#define RETURN_LANES(width, source) return LOAD(REAL, width, source)
#endif

ALWAYS_INLINE vector_t ReadVector(const __global stored_t* source) { RETURN_LANES(LANES, source); }

#include "isa/x86/masks.cl"

// Reads `count` lanes, fewer than a vector has, and sets the others to zero.
ALWAYS_INLINE vector_t ReadFirstLanes(const __global stored_t* source, const int count) {
#if HAS_MASKS && INPUT_SIZE >= 4
  return LoadMasked(source, count);
#else
  Lanes lanes;
  lanes.vector = ZERO_VECTOR;
  NO_UNROLL
  for (int i = 0; i < count; ++i) lanes.at[i] = ToLane(source[i]);
  return lanes.vector;
#endif
}

// Copies `count` lanes, and fills their last vector with zeros.
ALWAYS_INLINE void PackRun(__local vector_t* packed, const __global stored_t* source, int count) {
  NO_UNROLL
  for (; count >= LANES; count -= LANES, source += LANES) *packed++ = ReadVector(source);
  if (count > 0) *packed = ReadFirstLanes(source, count);
}

#if IS_COMPLEX
// `real` in the real lanes and `imaginary` in the others.
ALWAYS_INLINE vector_t Alternate(const lane_t real, const lane_t imaginary) {
  vector_t x = (vector_t)(real);
  x.odd = ((vector_t)(imaginary)).odd;
  return x;
}

ALWAYS_INLINE vector_t SwapParts(const vector_t x) {
  vector_t swapped = x;
  swapped.even = x.odd;
  swapped.odd = x.even;
  return swapped;
}
#endif

// Complex products are summed as two real ones: the vector x times the real part of y, in sums[0],
// and x times its imaginary part, in sums[1]. This makes the sum of x * y from them, so conjugation
// costs nothing. Real types have only sums[0].
ALWAYS_INLINE acc_vector_t JoinParts(const vector_t* sums, const int conjugate_x,
                                     const int conjugate_y) {
#if IS_COMPLEX
  const lane_t sign_x = (lane_t)(conjugate_x ? -1 : 1);
  const lane_t sign_y = (lane_t)(conjugate_y ? -1 : 1);
  return SwapParts(sums[1]) * Alternate(-sign_x * sign_y, sign_y) +
         sums[0] * Alternate((lane_t)1, sign_x);
#else
  return ToAccVector(sums[0]);
#endif
}
