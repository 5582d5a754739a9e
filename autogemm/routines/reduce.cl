// Reduces the vectors A and B to one value in C. A work-group reduces a chunk at a time, and the
// chunks' partial results are then reduced in turn, so the order depends on the length alone.

#include "routines/view.cl"

// The values of Reduction in kernels.hpp.
#define DOT 0
#define NORM 1
#define ABSOLUTE_SUM 2
#define LARGEST 3
#define SMALLEST 4

// A launch does either stage or, in one work-group that needs no scratch, both.
#define REDUCES_CHUNKS 1
#define REDUCES_PARTIALS 2

// A norm keeps three sums of squares (Blue, 1978): of the parts below TINY, scaled up; of those
// above VAST, scaled down; and of the rest. No sum of 2^40 such squares leaves the normal range.
#if IS_DOUBLE
#define TINY 0x1p-480
#define VAST 0x1p480
#define SCALE_UP 0x1p570
#define SCALE_DOWN 0x1p-570
#else
#define TINY 0x1p-48f
#define VAST 0x1p40f
#define SCALE_UP 0x1p88f
#define SCALE_DOWN 0x1p-88f
#endif

// Up to three sums. A search holds its best key, and the upper and lower 16 bits of the index.
typedef JOIN(REAL, 4) partial_t;
#define PARTIAL(x, y, z) ((partial_t)((real_t)(x), (real_t)(y), (real_t)(z), (real_t)0))
#define INDEX_OF(partial) ((uint)(partial).y << 16 | (uint)(partial).z)

#if IS_COMPLEX
#define REAL_OF(value) (value).x
#define IMAGINARY_OF(value) (value).y
#else
#define REAL_OF(value) (value)
#define IMAGINARY_OF(value) ((real_t)0)
#endif

partial_t Nothing(const int operation) {
  return operation >= LARGEST ? PARTIAL(-INFINITY, 0xffff, 0xffff) : PARTIAL(0, 0, 0);
}

partial_t Combine(const int operation, const partial_t p, const partial_t q) {
  if (operation < LARGEST) return p + q;
  return q.x > p.x || (q.x == p.x && INDEX_OF(q) < INDEX_OF(p)) ? q : p;
}

partial_t Square(const real_t part) {
  const real_t up = part * SCALE_UP, down = part * SCALE_DOWN;
  if (fabs(part) < TINY) return PARTIAL(up * up, 0, 0);
  return fabs(part) > VAST ? PARTIAL(0, 0, down * down) : PARTIAL(0, part * part, 0);
}

real_t Norm(const partial_t squares) {
  if (squares.z > 0) return sqrt(squares.z + squares.y * SCALE_DOWN * SCALE_DOWN) * SCALE_UP;
  if (squares.y == 0) return sqrt(squares.x) * SCALE_DOWN;
  return sqrt(squares.y + squares.x * SCALE_DOWN * SCALE_DOWN);
}

// What one element contributes to any reduction but DOT.
partial_t TermOf(const int operation, const acc_t value, const uint index) {
  if (operation == NORM) return Square(REAL_OF(value)) + Square(IMAGINARY_OF(value));
  const real_t size = fabs(REAL_OF(value)) + fabs(IMAGINARY_OF(value));
  if (operation == ABSOLUTE_SUM) return PARTIAL(size, 0, 0);
  real_t key = operation == LARGEST ? size : -size;
  // As in the reference BLAS, a NaN wins only if it comes first.
  if (isnan(size)) key = index == 0 ? INFINITY : -INFINITY;
  return PARTIAL(key, index >> 16, index & 0xffff);
}

// Every work-item gets the result.
ALWAYS_INLINE partial_t CombineGroup(const int operation, partial_t own, __local partial_t* tree) {
#if GROUP_SIZE > 1
  const int id = (int)get_local_id(0);
  tree[id] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int width = GROUP_SIZE / 2; width > 0; width /= 2) {
    if (id < width) tree[id] = Combine(operation, tree[id], tree[id + width]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  own = tree[0];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return own;
}

__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void reduce(
    const __global acc_t* a, const __global acc_t* b, __global real_t* c,
    __global partial_t* partials, const long16 views, const long16 numbers) {
  __local partial_t tree[GROUP_SIZE];
  UNPACK_VIEWS(views, 0);
  const int operation = (int)numbers.s0, stages = (int)numbers.s1;
  const long length = numbers.s2, chunk_length = numbers.s3;
  const int chunks = (int)numbers.s4, id = (int)get_local_id(0);
  const uint first_index = (uint)numbers.s5;

  partial_t total = Nothing(operation);
  const int end_chunk = (stages & REDUCES_CHUNKS) ? chunks : 0;
  for (int chunk = (int)get_group_id(0); chunk < end_chunk; chunk += (int)get_num_groups(0)) {
    const long first = chunk * chunk_length + id, end = min((chunk + 1) * chunk_length, length);
    partial_t own = Nothing(operation);
    if (operation == DOT) {
      acc_t sum = ZERO;
      for (long i = first; i < end; i += GROUP_SIZE) {
        sum = MultiplyAdd(ELEMENT(a, i, 0), STORED(b, i, 0), sum);
      }
      own = PARTIAL(REAL_OF(sum), IMAGINARY_OF(sum), 0);
    } else {
      for (long i = first; i < end; i += GROUP_SIZE) {
        own = Combine(operation, own, TermOf(operation, STORED(a, i, 0), (uint)i));
      }
    }
    own = CombineGroup(operation, own, tree);
    if (chunk % GROUP_SIZE == id) {
      total = Combine(operation, total, own);
      if (stages == REDUCES_CHUNKS) partials[chunk] = own;
    }
  }
  for (int chunk = end_chunk + id; chunk < chunks; chunk += GROUP_SIZE) {
    total = Combine(operation, total, partials[chunk]);
  }
  total = CombineGroup(operation, total, tree);

  if (id != 0 || stages == REDUCES_CHUNKS) return;
  if (operation >= LARGEST) {
    ((__global uint*)c)[c_view.offset] = length == 0 ? 0 : INDEX_OF(total) + first_index;
  } else if (IS_COMPLEX && operation == DOT) {
    c[2 * c_view.offset] = total.x;
    c[2 * c_view.offset + 1] = total.y;
  } else {
    c[c_view.offset] = operation == NORM ? Norm(total) : total.x;
  }
}
