// Prefetches a block that will soon be needed, a few lines at a time, so that waiting for memory
// overlaps arithmetic. Hardware cannot guess it: a block is many short runs, far apart.

#include "parts/cpu/vectors.cl"

typedef struct {
  size_t line;  // The next to fetch.
  size_t run;   // Where the current run starts.
  long run_bytes;
  long stride;  // Bytes between runs.
  int runs;     // Left to fetch, with the current one.
} Lookahead;

// Aims at `outer` rows or columns of an input, over `depth` steps of k. `ld` counts elements.
ALWAYS_INLINE void Aim(Lookahead* ahead, const __global stored_t* start, const long ld,
                       const int k_major, const int outer, const int depth) {
  ahead->run = (size_t)start;
  ahead->line = ahead->run & ~(size_t)(CACHE_LINE - 1);
  ahead->run_bytes = (long)(k_major ? depth : outer) * INPUT_SIZE;
  ahead->stride = ld * INPUT_SIZE;
  ahead->runs = depth <= 0 ? 0 : k_major ? outer : depth;
}

ALWAYS_INLINE void Advance(Lookahead* ahead, int lines) {
#if NATIVE_CLANG
  NO_UNROLL
  for (; lines > 0 && ahead->runs > 0; --lines) {
    __builtin_prefetch((const void*)ahead->line, 0, 2);
    ahead->line += CACHE_LINE;
    if (ahead->line >= ahead->run + ahead->run_bytes) {
      ahead->run += ahead->stride;
      ahead->line = ahead->run & ~(size_t)(CACHE_LINE - 1);
      --ahead->runs;
    }
  }
#endif
}
