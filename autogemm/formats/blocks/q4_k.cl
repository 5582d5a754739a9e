// Q4_K: eight parts of 32 weights, each with a scale and a minimum of six bits. Two halves scale
// those. Two parts share 32 bytes, of which the first has the low nibbles.

#define BLOCK_LENGTH 256
#define BLOCK_BYTES 144
#define SCALE_AT 0
#define QUANT_BITS 4
#define QUANT_ZERO 0
#define QUANTS(bytes, each, run) \
  (bytes(16 + (run) / 4 * 32 + (run) % 2 * 16) >> (run) / 2 % 2 * 4 & each(0x0f))

// The first four parts have their numbers in the low six bits of words y and z. The others have
// four bits in word w, and two at the top of y and z.
#define PART_SCALES_AT 0
#define LOW_BITS (uint4)(0x3f3f3f3fu, 0x0f0f0f0fu, 0x3f3f3f3fu, 0x0f0f0f0fu)
#define HIGH_BITS (uint4)(0, 0x30303030u, 0, 0x30303030u)
#define PART_SCALES(words) \
  ((words.ywzw >> (uint4)(0, 0, 0, 4) & LOW_BITS) | (words.yyzz >> 2 & HIGH_BITS))
#define PART_SCALE_OF(run) ((run) / 2)
#define PART_MIN_OF(run) (8 + (run) / 2)
