// What each NVIDIA architecture offers. Families ask here, so that no device is given an
// instruction or an amount of local memory that it lacks.
#pragma once

#include <cstdint>
#include <string_view>

#include "autogemm/model/device_traits.hpp"
#include "clgemm/types.hpp"

namespace clgemm::autogemm {

enum class MatrixOpcode { kMma, kWgmma };

struct MatrixInstruction {
  MatrixOpcode opcode;
  DataType input;  ///< kFloat stands for TF32.
  int min_architecture;
  int max_architecture;
  int m;
  int k;
  std::string_view types;       ///< The instruction's suffix.
  int multiply_adds_per_cycle;  ///< Of one multiprocessor; for the cost model.
};

/// The device's instruction for this input, with this k if `k` is not 0; null if it has none.
/// Complex types use that of their parts. Kernels with mma also use cp.async and ldmatrix, and
/// those with wgmma the TMA, mbarrier and stmatrix; the architectures listed have them all.
const MatrixInstruction* FindMatrixInstruction(MatrixOpcode opcode, DataType input,
                                               int architecture, int k = 0);

/// Whether atomics can order memory between work-groups, as ptx/ticket.cl needs.
bool HasScopedAtomics(const DeviceTraits& device);

/// Local memory that one work-group can declare. NVIDIA's driver reports 48 KiB, but builds static
/// arrays up to nearly what a multiprocessor has.
std::int64_t UsableLocalMemory(const DeviceTraits& device);

}  // namespace clgemm::autogemm
