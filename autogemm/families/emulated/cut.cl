// Scales the lines of A and B and cuts them into the scheme's planes, which are k-major and padded
// with zeros. Any 32 neighbouring work-items read and write whole sectors however the input lies,
// so nothing passes through local memory.

#include "families/emulated/scheme.cl"

#define K_LANES (GROUP_DEPTH / RUN)
#define GROUP_LINES (THREADS / K_LANES)

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void cut_into_planes(
    INPUT_PARAMETERS) {
  UNPACK_INPUT;
  const long verdict = numbers.s9;  // Negative if the planes are needed whatever it is.
  const long planes = numbers.sa, ld = numbers.sb, plane_step = numbers.sc, item_step = numbers.sd;
  const uint depth_groups = (uint)numbers.se, line_groups = (uint)padded_lines / GROUP_LINES;
  const int conjugates = (int)numbers.sf;
  if (verdict >= 0 && scratch[verdict] == ALL_NATIVE) return;

  const uint id = (uint)get_local_id(0);
  const int first = (int)(group % depth_groups * GROUP_DEPTH + id % K_LANES * RUN);
  const int line = (int)(group / depth_groups % line_groups * GROUP_LINES + id / K_LANES);
  const long item = group / depth_groups / line_groups;
  input += stride * item + line_step * min(line, lines - 1);

  input_t values[RUN];
  UNROLL
  for (int i = 0; i < RUN; ++i) {
    values[i] = ZERO;
    if (line < lines && first + i < k) values[i] = input[k_step * (first + i)];
  }
  UNROLL
  for (int i = 0; i < RUN; ++i) values[i] = ConjugateIf(conjugates, values[i]);
  StorePlanes(scratch + planes + item_step * item, ld, plane_step, of_a, line, first, values,
              shifts[item * padded_lines + line]);
}
