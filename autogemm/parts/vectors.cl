// Elements that move as one access. A vector is a union of its bits and its elements, so one
// definition serves every type and width. Portable kernels reach the elements only through macros.

#include "formats/formats.cl"

#define BITS_1 uchar
#define BITS_2 ushort
#define BITS_4 uint
#define BITS_8 uint2
#define BITS_16 uint4

// An unsigned type of `bytes` bytes, which must expand to a literal.
#define BITS(bytes) JOIN(BITS_, bytes)

#if IS_MESA
#include "parts/vectors_for_mesa.cl"
#else
#define VECTOR_OF(type, bytes)       \
  union {                            \
    BITS(bytes) bits;                \
    type at[(bytes) / sizeof(type)]; \
    uint words[((bytes) + 3) / 4];   \
  }

#define ELEMENT_AT(vector, i) (vector).at[i]

// Element i, of 1 or 2 bytes. It is shifted out of its word, or compilers would keep each in a
// register of its own from the load on, or the vector in memory.
#ifdef __ENDIAN_LITTLE__
#define PACKED_AT(vector, i, type) \
  (sizeof((vector).bits) < 4       \
       ? (vector).at[i]            \
       : (type)((vector).words[(i) * (int)sizeof(type) / 4] >> (i) * (int)sizeof(type) % 4 * 8))
#else
#define PACKED_AT(vector, i, type) (vector).at[i]
#endif

// Sets element i, of 1 or 2 bytes, in the same way. The elements must be set in order.
#ifdef __ENDIAN_LITTLE__
#define APPEND_NARROW(vector, i, value)                                                    \
  do {                                                                                     \
    const uint size = sizeof((vector).at[0]);                                              \
    const uint shift = (uint)(i)*size % 4 * 8;                                             \
    const uint element = ((uint)(value) & ((1u << 8 * size) - 1)) << shift;                \
    if (sizeof((vector).bits) < 4) {                                                       \
      (vector).at[i] = (value);                                                            \
    } else {                                                                               \
      (vector).words[(i)*size / 4] = (shift ? (vector).words[(i)*size / 4] : 0) | element; \
    }                                                                                      \
  } while (0)
#else
#define APPEND_NARROW(vector, i, value) (vector).at[i] = (value)
#endif
#define APPEND_WIDE(vector, i, value) (vector).at[i] = (value)
#endif

#if INPUT_SIZE < 4
#define INPUT_AT(vector, i) PACKED_AT(vector, i, input_t)
#define APPEND_INPUT APPEND_NARROW
#else
#define INPUT_AT ELEMENT_AT
#define APPEND_INPUT APPEND_WIDE
#endif
#if OUTPUT_SIZE < 4
#define APPEND_OUTPUT APPEND_NARROW
#else
#define APPEND_OUTPUT APPEND_WIDE
#endif
