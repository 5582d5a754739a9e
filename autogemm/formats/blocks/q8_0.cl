// Q8_0: a scale, then 32 signed bytes. weights.cl says what a format defines.

#define BLOCK_LENGTH 32
#define BLOCK_BYTES 34
#define SCALE_AT 0
#define QUANT_BITS 8
#define QUANT_ZERO 128
#define QUANTS(bytes, each, run) (bytes(2 + 16 * (run)) ^ each(0x80))
