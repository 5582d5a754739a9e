// EDGE x EDGE work-items compute a tile of C. The kernel is kept small, because a program's first
// call waits for its build: one buffer in local memory, one way to load it, and a rolled epilogue.
//
// Inputs move element by element, so any alignment will do. A work-item loads one word of k from
// every EDGE-th row of op(A) and column of op(B). Transposing an input merely exchanges the two
// coordinates of the work-items, so that neighbours still read neighbours.

#include "families/general/general.cl"

#define THREADS (EDGE * EDGE)
#define TILE_M (EDGE * THREAD_M)
#define TILE_N (EDGE * THREAD_N)
#define SUMS (THREAD_M * THREAD_N)
#define MOST_PER_THREAD GREATER(THREAD_M, THREAD_N)
#define MERGES 0
#define SLICES_LAST_WAVE 0
#define BAND 8
#define BATCH ((uint)form.sa)
#define STORE_BATCH (ACC_SIZE == 4 ? 4 : 2)  // More would hide more latency, but build slower.

#include "parts/epilogue/store_vectors.cl"
#include "parts/schedule/work.cl"

// Tensor cores take narrow inputs several to a word. Otherwise a word is one accumulator.
#if USE_PTX && INPUT_SIZE < 4
typedef uint word_t;
#else
typedef acc_t word_t;
#endif
#define PER_WORD (USE_PTX ? ACC_SIZE / INPUT_SIZE : 1)
#define TILE_K (EDGE * PER_WORD)

// In local memory, the words that one work-item has loaded lie side by side in runs of 16 bytes.
// Whoever computes with one of these rows computes with them all, and reads them as they lie.
typedef VECTOR_OF(word_t, 16) Run;
#define RUN (16 / ACC_SIZE)
#define PITCH(per_thread) (EDGE * (per_thread) / RUN + (USE_PTX ? 2 : 1))
#define A_PITCH PITCH(THREAD_M)
#define B_PITCH PITCH(THREAD_N)

// A work-item's share of loading one input. "Outer" is m for A and n for B.
typedef struct {
  const __global input_t* next;
  long outer_step;
  long k_step;
  int outer_left;  // From the work-item's first row or column to the matrix's edge.
  int depth;       // Of its word in the buffer.
  int place;       // Of its first run in the buffer.
  int conjugate;
} Loader;

ALWAYS_INLINE Loader StartLoader(const __global input_t* matrix, const long ld, const int k_major,
                                 const int conjugate, const int first, const int extent,
                                 const int k_begin, const int pitch) {
  const int fast = (int)((uint)get_local_id(0) % EDGE);
  const int slow = (int)((uint)get_local_id(0) / EDGE % EDGE);
  const int outer = k_major ? slow : fast;
  Loader loader;
  loader.depth = k_major ? fast : slow;
  loader.outer_step = k_major ? ld : 1;
  loader.k_step = k_major ? 1 : ld;
  loader.next = matrix + loader.outer_step * (first + outer) +
                loader.k_step * (k_begin + loader.depth * PER_WORD);
  loader.outer_left = extent - first - outer;
  loader.place = loader.depth * pitch + outer;
  loader.conjugate = conjugate;
  return loader;
}

// Zeros stand in for what lies outside the matrix.
ALWAYS_INLINE void Fetch(input_t* held, Loader* loader, const int count, const int k_left) {
  UNROLL
  for (int part = 0; part < PER_WORD; ++part) {
    const int outer_left = loader->depth * PER_WORD + part < k_left ? loader->outer_left : 0;
    const __global input_t* source = loader->next + loader->k_step * part;
    UNROLL
    for (int i = 0; i < MOST_PER_THREAD; ++i, source += loader->outer_step * EDGE) {
      if (i >= count) continue;
      held[i * PER_WORD + part] = i * EDGE < outer_left ? *source : (input_t)(0);
    }
  }
  loader->next += loader->k_step * TILE_K;
}

ALWAYS_INLINE word_t ToWord(const input_t* parts, const int conjugate) {
#if USE_PTX && INPUT_SIZE == 1
  return as_uint((char4)(parts[0], parts[1], parts[2], parts[3]));
#elif USE_PTX && INPUT_SIZE == 2
  return as_uint((ushort2)(parts[0], parts[1]));
#else
  return ConjugateIf(conjugate, InputToAcc(*parts));
#endif
}

ALWAYS_INLINE void Stash(__local uint4* buffer, const input_t* held, const Loader* loader,
                         const int count) {
  UNROLL
  for (int first = 0; first < MOST_PER_THREAD; first += RUN) {
    if (first >= count) continue;
    Run run;
    UNROLL
    for (int i = 0; i < RUN; ++i) {
      APPEND_WIDE(run, i, ToWord(held + (first + i) * PER_WORD, loader->conjugate));
    }
    buffer[loader->place + first / RUN * EDGE] = run.bits;
  }
}

ALWAYS_INLINE void Read(word_t* words, const __local uint4* first_run, const int count) {
  UNROLL
  for (int first = 0; first < MOST_PER_THREAD; first += RUN) {
    if (first >= count) continue;
    Run run;
    run.bits = first_run[first / RUN * EDGE];
    UNROLL
    for (int i = 0; i < RUN; ++i) words[first + i] = ELEMENT_AT(run, i);
  }
}

// Either way of multiplying defines MultiplyBuffers, and where in the tile a work-item's sums lie.
#if USE_PTX
#include "generated"

// Eight warps take two halves of the rows and four quarters of the columns. A lane holds one row of
// each octet, and of every four words of k one.
#define LANE ((int)((uint)get_local_id(0) % 32))
#define WARP ((int)((uint)get_local_id(0) / 32))
#define WARP_ROW (WARP % 2 * 8)
#define WARP_COLUMN (WARP / 2 % 2 * 8)
#define B_OCTETS (THREAD_N / 2)
#define FIRST_OCTET (WARP / 4 * B_OCTETS)
#define MMA_OCTETS (MMA_M / 8)
#define MMA_WORDS (MMA_K / PER_WORD / 4)
#define ROW_OF_SUM(i) (WARP_ROW + LANE / 4 + (i) / 2 % THREAD_M * EDGE)
#define COLUMN_OF_SUM(i) \
  (WARP_COLUMN + LANE % 4 * 2 + (i) % 2 + (FIRST_OCTET + (i) / 2 / THREAD_M) * EDGE)

ALWAYS_INLINE void MultiplyBuffers(acc_t* sums, const __local uint4* a, const __local uint4* b,
                                   const int rows, const int columns) {
  if (WARP_ROW >= rows || WARP_COLUMN + FIRST_OCTET * EDGE >= columns) return;
  a += LANE % 4 * A_PITCH + WARP_ROW + LANE / 4;
  b += LANE % 4 * B_PITCH + WARP_COLUMN + LANE / 4 + FIRST_OCTET / RUN * EDGE;
  NO_UNROLL
  for (int depth = 0; depth < EDGE; depth += 4 * MMA_WORDS) {
    word_t a_words[MMA_WORDS][THREAD_M], b_words[MMA_WORDS][B_OCTETS];
    UNROLL
    for (int w = 0; w < MMA_WORDS; ++w) {
      Read(a_words[w], a + (depth + 4 * w) * A_PITCH, THREAD_M);
      Read(b_words[w], b + (depth + 4 * w) * B_PITCH, B_OCTETS);
    }
    UNROLL
    for (int octet = 0; octet < SUMS / 2; octet += MMA_OCTETS) {
      word_t x[MMA_WORDS * MMA_OCTETS], y[MMA_WORDS];
      UNROLL
      for (int w = 0; w < MMA_WORDS * MMA_OCTETS; ++w) {
        x[w] = a_words[w / MMA_OCTETS][octet % THREAD_M + w % MMA_OCTETS];
        y[w / MMA_OCTETS] = b_words[w / MMA_OCTETS][octet / THREAD_M];
      }
      Mma(sums + 2 * octet, x, y);
    }
  }
}
#else
#define FIRST_ROW ((int)((uint)get_local_id(0) % EDGE))
#define FIRST_COLUMN ((int)((uint)get_local_id(0) / EDGE))
#define ROW_OF_SUM(i) (FIRST_ROW + (i) % THREAD_M * EDGE)
#define COLUMN_OF_SUM(i) (FIRST_COLUMN + (i) / THREAD_M * EDGE)

// For the work-item's first `rows` x `columns` sums.
ALWAYS_INLINE void AddProducts(acc_t* sums, const __local uint4* a, const __local uint4* b,
                               const int rows, const int columns) {
  UNROLL_BY(2)
  for (int depth = 0; depth < EDGE; ++depth) {
    acc_t x[THREAD_M], y[THREAD_N];
    Read(x, a + depth * A_PITCH + FIRST_ROW, rows);
    Read(y, b + depth * B_PITCH + FIRST_COLUMN, columns);
    UNROLL
    for (int i = 0; i < SUMS; ++i) {
      if (i % THREAD_M >= rows || i / THREAD_M >= columns) continue;
      sums[i] = MultiplyAdd(x[i % THREAD_M], y[i / THREAD_M], sums[i]);
    }
  }
}

// `rows` and `columns` count to the edge of C. A thin tile skips most of the arithmetic.
ALWAYS_INLINE void MultiplyBuffers(acc_t* sums, const __local uint4* a, const __local uint4* b,
                                   const int rows, const int columns) {
  if (FIRST_COLUMN >= columns) return;
  if (columns <= EDGE) {
    AddProducts(sums, a, b, THREAD_M, 1);
  } else if (rows <= EDGE) {
    AddProducts(sums, a, b, 1, THREAD_N);
  } else {
    AddProducts(sums, a, b, THREAD_M, THREAD_N);
  }
}
#endif

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_general(
    GENERAL_PARAMETERS) {
  UNPACK_CALL;
  __local uint4 a_buffer[EDGE * A_PITCH];
  __local uint4 b_buffer[EDGE * B_PITCH];

  // One work-item for each element. A k is split only while the tiles are few, so 32 bits do.
  if (PASS == ADD_SLICES) {
    const uint line = (uint)get_global_id(0) / (uint)m;
    const uint row = (uint)get_global_id(0) - line * (uint)m;
    const uint item = line / (uint)n;
    const uint column = line - item * (uint)n;
    if (item >= BATCH) return;
    const __global acc_t* term = SUMS_TO_ADD(item * SLICES) + row + lda * column;
    acc_t sum = ZERO;
    UNROLL_BY(4)
    for (int slice = 0; slice < SLICES; ++slice) sum += term[a_stride * slice];
    SELECT_STRIDED_OUTPUT(item);
    STORE_RESULT(sum, row, column);
    return;
  }

  const Work work = FindWork((uint)get_group_id(0), (int)m, (int)n, (int)k, SLICES, SLICE_K, BAND);
  __global acc_t* const partial_sums = SUMS_TO_LEAVE(work.part);
  SELECT_ANY_ITEM(work.item);
  Loader a_loader =
      StartLoader(a, lda, A_K_MAJOR, A_CONJUGATE, work.row, (int)m, work.k_begin, A_PITCH);
  Loader b_loader =
      StartLoader(b, ldb, B_K_MAJOR, B_CONJUGATE, work.column, (int)n, work.k_begin, B_PITCH);

  acc_t sums[SUMS];
  UNROLL
  for (int i = 0; i < SUMS; ++i) sums[i] = ZERO;

  // Each round fetches one step of k into registers while it multiplies the step before.
  NO_UNROLL
  for (int k_left = work.k_length;; k_left -= TILE_K) {
    input_t a_held[THREAD_M * PER_WORD], b_held[THREAD_N * PER_WORD];
    Fetch(a_held, &a_loader, THREAD_M, k_left);
    Fetch(b_held, &b_loader, THREAD_N, k_left);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (k_left < work.k_length) {
      MultiplyBuffers(sums, a_buffer, b_buffer, (int)m - work.row, (int)n - work.column);
    }
    if (k_left <= 0) break;
    barrier(CLK_LOCAL_MEM_FENCE);
    Stash(a_buffer, a_held, &a_loader, THREAD_M);
    Stash(b_buffer, b_held, &b_loader, THREAD_N);
  }

  const Output out = OUTPUT_OF_CALL;
  // Registers cannot be indexed, so each round stores the first sums and moves the others up.
  NO_UNROLL
  for (uint first = 0; first < SUMS; first += STORE_BATCH) {
    int rows[STORE_BATCH], columns[STORE_BATCH];
    UNROLL
    for (uint i = 0; i < STORE_BATCH; ++i) {
      rows[i] = work.row + (int)ROW_OF_SUM(first + i);
      columns[i] = work.column + (int)COLUMN_OF_SUM(first + i);
      if (PASS == LEAVE_SLICES && rows[i] < out.m && columns[i] < out.n) {
        partial_sums[rows[i] + ldc * columns[i]] = sums[i];
      }
    }
    if (PASS != LEAVE_SLICES) StoreVectors(&out, sums, rows, columns);
    UNROLL
    for (int i = STORE_BATCH; i < SUMS; ++i) sums[i - STORE_BATCH] = sums[i];
  }
}
