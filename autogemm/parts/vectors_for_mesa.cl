// vectors.cl's macros without a union, which Mesa would keep in memory. They use Clang's built-ins
// and take the device for little-endian, as all of Mesa's are.

// `sample` only names the elements' type.
#define VECTOR_OF(type, bytes) \
  struct {                     \
    type sample;               \
    BITS(bytes) bits;          \
  }

#define DEFINE_WIDENING(type, words) \
  ALWAYS_INLINE __attribute__((overloadable)) uint4 Widened(const type x) { return words; }
DEFINE_WIDENING(uchar, (uint4)(x))
DEFINE_WIDENING(ushort, (uint4)(x))
DEFINE_WIDENING(uint, (uint4)(x))
DEFINE_WIDENING(uint2, x.xyxy)
DEFINE_WIDENING(uint4, x)

// The first bytes of a uint4, as an unsigned type of the size of `like`.
#define IF_SIZE(like, size, x, otherwise) __builtin_choose_expr(sizeof(like) == size, x, otherwise)
#define NARROWED(words, like)                 \
  IF_SIZE(like, 1, (uchar)(words).x,          \
          IF_SIZE(like, 2, (ushort)(words).x, \
                  IF_SIZE(like, 4, (words).x, IF_SIZE(like, 8, (words).xy, words))))

// These two put element i, of `size` bytes, first in a uint4, or take it from there.
ALWAYS_INLINE uint4 Extracted(const uint4 words, const int size, const int i) {
  if (size > 4) return i == 0 ? words : words.zwzw;
  return (uint4)(words[i * size / 4] >> i * size % 4 * 8);
}

ALWAYS_INLINE uint4 Inserted(const uint4 words, const int size, const int i, const uint4 element) {
  if (size == 16) return element;
  if (size == 8) return i == 0 ? (uint4)(element.xy, words.zw) : (uint4)(words.xy, element.xy);
  const int at = i * size / 4;
  const int shift = i * size % 4 * 8;
  const uint word = (shift == 0 ? 0 : words[at]) | element.x << shift;
  return (uint4)(at == 0 ? word : words.x, at == 1 ? word : words.y, at == 2 ? word : words.z,
                 at == 3 ? word : words.w);
}

#define ELEMENT_AT(vector, i)                                                                   \
  __builtin_astype(                                                                             \
      NARROWED(Extracted(Widened((vector).bits), sizeof((vector).sample), i), (vector).sample), \
      __typeof__((vector).sample))
#define PACKED_AT(vector, i, type) ELEMENT_AT(vector, i)

#define APPEND_WIDE(vector, i, value)                                                 \
  do {                                                                                \
    const __typeof__((vector).sample) typed = (value);                                \
    const uint4 element =                                                             \
        Widened(__builtin_astype(typed, __typeof__(NARROWED(((uint4)(0)), typed))));  \
    const uint4 joined = Inserted(Widened((vector).bits), sizeof(typed), i, element); \
    (vector).bits = NARROWED(joined, (vector).bits);                                  \
  } while (0)
#define APPEND_NARROW APPEND_WIDE
