// Reads each line once, and finds its shift and the two numbers that judge.cl needs of it. Values
// are summed as floats, relative to the largest so far, so that no exponent can overflow a sum.

#include "families/emulated/scheme.cl"

#define IN_FLIGHT (64 / INPUT_SIZE)

// A key is the leading word of a magnitude, and is 0 only for 0.
#if IS_DOUBLE
#define FRACTION_BITS 20
#define TOP_OF_ONE 1023
uint KeyOf(const double x) {
  return ((uint)(as_ulong(x) >> 32) & 0x7fffffffu) | ((uint)as_ulong(x) != 0);
}
#else
#define FRACTION_BITS 23
#define TOP_OF_ONE 127
uint KeyOf(const float x) { return as_uint(x) & 0x7fffffffu; }
#endif

// The key's value over the leading bit of `top`. Below 2^-40, that counts as 0.
float RelativeTo(const int top, const uint key) {
  const int moved = (int)key - (top - 127) * (1 << FRACTION_BITS);
  return moved < (127 - 40) << FRACTION_BITS ? 0.0f : as_float(moved << (23 - FRACTION_BITS));
}

// The size of a complex value is that of its larger part.
typedef struct {
  int top;
  uint below_least;  // The least key other than 0, less 1.
  float roots;       // The sum of the sizes' square roots.
  float sizes;
  float squares;  // Of all parts.
} Survey;

ALWAYS_INLINE void RaiseTop(Survey* survey, const int top) {
  const float factor = RelativeTo(top, (uint)survey->top << FRACTION_BITS);
  survey->top = top;
  survey->roots *= sqrt(factor);
  survey->sizes *= factor;
  survey->squares *= factor * factor;
}

ALWAYS_INLINE void Merge(Survey* whole, Survey part) {
  const int top = max(whole->top, part.top);
  RaiseTop(whole, top);
  RaiseTop(&part, top);
  whole->below_least = min(whole->below_least, part.below_least);
  whole->roots += part.roots;
  whole->sizes += part.sizes;
  whole->squares += part.squares;
}

ALWAYS_INLINE Survey SurveyOf(const input_t* values) {
  Survey survey = {LEAST_TOP, UINT_MAX, 0.0f, 0.0f, 0.0f};
  uint largest = (uint)LEAST_TOP << FRACTION_BITS;
  UNROLL
  for (int i = 0; i < PARTS * IN_FLIGHT; ++i) {
    const uint key = KeyOf(PART_OF(values[i / PARTS], i % PARTS));
    largest = max(largest, key);
    survey.below_least = min(survey.below_least, key - 1);
  }
  survey.top = (int)(largest >> FRACTION_BITS);
  UNROLL
  for (int i = 0; i < IN_FLIGHT; ++i) {
    const float real = RelativeTo(survey.top, KeyOf(PART_OF(values[i], 0)));
    const float imaginary = IS_COMPLEX ? RelativeTo(survey.top, KeyOf(PART_OF(values[i], 1))) : 0;
    const float size = IS_COMPLEX ? fmax(real, imaginary) : real;
    survey.roots += sqrt(size);
    survey.sizes += size;
    survey.squares += real * real + imaginary * imaginary;
  }
  return survey;
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void survey_lines(INPUT_PARAMETERS) {
  UNPACK_INPUT;
  __global float2* const spreads = (__global float2*)(scratch + numbers.s9);
  __local Survey surveys[THREADS];

  // A group takes several lines, and each line's k is shared by `lanes` work-items. Neighbouring
  // work-items read neighbouring elements.
  const int id = (int)get_local_id(0);
  const int group_lines = (int)numbers.sa, lanes = THREADS / group_lines;
  const int lane = k_step == 1 ? id % lanes : id / group_lines;
  const long index = (long)group * group_lines + (k_step == 1 ? id / lanes : id % group_lines);
  const int line = (int)(index % padded_lines);
  input += stride * (index / padded_lines) + line_step * min(line, lines - 1);

  Survey survey = {LEAST_TOP, UINT_MAX, 0.0f, 0.0f, 0.0f};
  for (int first = lane; first < k && line < lines; first += IN_FLIGHT * lanes) {
    input_t values[IN_FLIGHT];
    UNROLL
    for (int i = 0; i < IN_FLIGHT; ++i) {
      values[i] = ZERO;
      if (first + i * lanes < k) values[i] = input[k_step * (first + i * lanes)];
    }
    Merge(&survey, SurveyOf(values));
  }
  surveys[id] = survey;
  barrier(CLK_LOCAL_MEM_FENCE);

  if (lane == 0) {
    for (int other = 1; other < lanes; ++other) {
      Merge(&survey, surveys[id + other * (k_step == 1 ? 1 : group_lines)]);
    }
    int shift = 0;
    float2 spread = (float2)(1.0f, 0.0f);
    if (survey.top > LEAST_TOP && survey.top <= 2 * TOP_OF_ONE) {
      const int lift = LiftOf(survey.squares);
      shift = lift - (survey.top - TOP_OF_ONE);
      // The factor covers the rounding of these sums.
      spread.x = 0.998f * survey.roots / sqrt((float)k * survey.sizes);
      if (!IsFineEnough((int)((survey.below_least + 1) >> FRACTION_BITS) - TOP_OF_ONE + shift)) {
        spread.y = ldexp(COARSENESS / survey.sizes, -lift);
      }
    } else if (survey.below_least != UINT_MAX) {
      spread.y = 2.0f;  // Not finite, or too small to scale.
    }
    shifts[index] = shift;
    spreads[index] = spread;
  }
}
