// Q4_0: a scale, then 16 bytes. Their low nibbles are the first run, and their high ones the
// second.

#define BLOCK_LENGTH 32
#define BLOCK_BYTES 18
#define SCALE_AT 0
#define QUANT_BITS 4
#define QUANT_ZERO 8
#define QUANTS(bytes, each, run) (bytes(2) >> 4 * (run)&each(0x0f))
