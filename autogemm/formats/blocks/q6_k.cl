// Q6_K: 128 bytes with the low four bits of each weight, 64 with the high two, a signed byte that
// scales each run, and a half that scales those.

#define BLOCK_LENGTH 256
#define BLOCK_BYTES 210
#define SCALE_AT 208
#define QUANT_BITS 6
#define QUANT_ZERO 32
#define QUANTS(bytes, each, run)                                                \
  ((bytes((run) / 8 * 64 + (run) % 4 * 16) >> (run) / 4 % 2 * 4 & each(0x0f)) | \
   (bytes(128 + (run) / 8 * 32 + (run) % 2 * 16) >> (run) / 2 % 4 * 2 << 4 & each(0x30)))

#define PART_SCALES_AT 192
#define PART_SCALES(words) (words)
#define PART_SCALES_ARE_BYTES
#define PART_SCALE_OF(run) (run)

#define RUN_OF_QUARTER(quarter, i) ((quarter) / 2 * 8 | 2 * (i) | (quarter) % 2)
