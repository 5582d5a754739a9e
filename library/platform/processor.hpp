// What OpenCL does not tell of the host's processor.
#pragma once

namespace clgemm::platform {

/// Whether it has a dot product of four bytes in each lane of vectors of this size, given that it
/// has such vectors: AVX512-VNNI for 64 bytes, AVX-VNNI for 32 and Arm's sdot for 16.
bool HasByteDotProduct(int vector_bytes);

}  // namespace clgemm::platform
