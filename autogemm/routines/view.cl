// The kernels' half of view.hpp, and what else the routines' kernels share.

#include "formats/formats.cl"

#define CONJUGATED 1
#define LOWER 2
#define UPPER 4
#define MIRRORED 8
#define HERMITIAN 16
#define UNIT_DIAGONAL 32

#if IS_COMPLEX
#define ONE ((acc_t)((real_t)1, (real_t)0))
#define REAL_PART(value) ((acc_t)((value).x, (real_t)0))
#define IS_ONE(value) ((value).x == (real_t)1 && (value).y == (real_t)0)
#else
#define ONE ((acc_t)1)
#define REAL_PART(value) (value)
#define IS_ONE(value) ((value) == ONE)
#endif

typedef struct {
  long offset;
  long row_step;
  long column_step;
  int traits;
} View;

// The views of one item of a batch, from the long16 that AppendViews in kernels.cpp passes.
#define UNPACK_VIEWS(views, item)                                                        \
  const View a_view = {views.s0 + views.s3 * (item), views.s1, views.s2, (int)views.s4}; \
  const View b_view = {views.s5 + views.s8 * (item), views.s6, views.s7, (int)views.s9}; \
  const View c_view = {views.sa + views.sd * (item), views.sb, views.sc, (int)views.se}

// An element as it is stored, and with the view's conjugation.
#define STORED(name, row, column) \
  name[name##_view.offset + (row)*name##_view.row_step + (column)*name##_view.column_step]
#define ELEMENT(name, row, column) \
  ConjugateIf(name##_view.traits& CONJUGATED, STORED(name, row, column))
