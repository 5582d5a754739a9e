// libFuzzer's entry point, for the target that the build names.
#include <cstddef>
#include <cstdint>

#include "test/fuzz/targets.hpp"

#ifndef FUZZ_TARGET
#define FUZZ_TARGET TryDatabase
#endif

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clgemm::fuzz::FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}
