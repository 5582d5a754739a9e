#include "library/platform/processor.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

namespace clgemm::platform {

bool HasByteDotProduct([[maybe_unused]] int vector_bytes) {
#if defined(__x86_64__)
  unsigned a = 0;
  unsigned b = 0;
  unsigned c = 0;
  unsigned d = 0;
  __get_cpuid_count(7, vector_bytes == 64 ? 0 : 1, &a, &b, &c, &d);
  return (vector_bytes == 64 && (c & bit_AVX512VNNI) != 0) ||
         (vector_bytes == 32 && (a & bit_AVXVNNI) != 0);
#elif defined(__aarch64__) && defined(__linux__)
  return vector_bytes == 16 && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

}  // namespace clgemm::platform
