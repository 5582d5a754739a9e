// A plugin for cblas_test that multiplies in its constructor, while the loader holds its lock.
#include <cstdio>

extern "C" void cblas_sgemm(int, int, int, int, int, int, float, const void*, int, const void*, int,
                            float, void*, int);

namespace {

[[gnu::constructor]] void Multiply() {
  const float three = 3;
  float c = 0;
  cblas_sgemm(102, 111, 111, 1, 1, 1, 1, &three, 1, &three, 1, 0, &c, 1);
  std::fprintf(stderr, "the plugin got %g\n", c);
}

}  // namespace
