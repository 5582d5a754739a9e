// Elements that move as one access. A vector is a union of its bits and its elements, so one
// definition serves every type and width.

#include "parts/types.cl"

#define BITS_1 uchar
#define BITS_2 ushort
#define BITS_4 uint
#define BITS_8 uint2
#define BITS_16 uint4

// An unsigned type of `bytes` bytes, which must expand to a literal.
#define BITS(bytes) JOIN(BITS_, bytes)

#define VECTOR_OF(type, bytes)       \
  union {                            \
    BITS(bytes) bits;                \
    type at[(bytes) / sizeof(type)]; \
  }
