#include "autogemm/parts/ptx/architectures.hpp"

#include <array>
#include <limits>

namespace clgemm::autogemm {
namespace {

using enum MatrixOpcode;
constexpr int kOnwards = std::numeric_limits<int>::max();

// The first match wins. wgmma exists on sm_90a alone. Outside sm_80 and sm_90, FP64 tensor cores
// are missing or no faster than the FP64 units.
constexpr std::array<MatrixInstruction, 11> kInstructions = {{
    {kMma, DataType::kHalf, 80, kOnwards, 16, 16, "f32.f16.f16.f32", 1280},
    {kMma, DataType::kBFloat16, 80, kOnwards, 16, 16, "f32.bf16.bf16.f32", 1280},
    {kMma, DataType::kFloat, 80, kOnwards, 16, 8, "f32.tf32.tf32.f32", 640},
    {kMma, DataType::kInt8, 80, kOnwards, 16, 32, "s32.s8.s8.s32", 2560},
    {kMma, DataType::kDouble, 90, 100, 16, 8, "f64.f64.f64.f64", 128},
    {kMma, DataType::kDouble, 90, 100, 16, 4, "f64.f64.f64.f64", 128},
    {kMma, DataType::kDouble, 80, 80, 8, 4, "f64.f64.f64.f64", 64},
    {kWgmma, DataType::kHalf, 90, 90, 64, 16, "f32.f16.f16", 2048},
    {kWgmma, DataType::kBFloat16, 90, 90, 64, 16, "f32.bf16.bf16", 2048},
    {kWgmma, DataType::kFloat, 90, 90, 64, 8, "f32.tf32.tf32", 1024},
    {kWgmma, DataType::kInt8, 90, 90, 64, 32, "s32.s8.s8", 4096},
}};

}  // namespace

const MatrixInstruction* FindMatrixInstruction(MatrixOpcode opcode, DataType input,
                                               int architecture, int k) {
  if (input == DataType::kComplexDouble) input = DataType::kDouble;
  for (const MatrixInstruction& instruction : kInstructions) {
    if (instruction.opcode == opcode && instruction.input == input &&
        instruction.min_architecture <= architecture &&
        architecture <= instruction.max_architecture && (k == 0 || k == instruction.k)) {
      return &instruction;
    }
  }
  return nullptr;
}

bool HasScopedAtomics(const DeviceTraits& device) {
  return device.TakesPtx() && device.ptx_architecture >= 70;
}

std::int64_t UsableLocalMemory(const DeviceTraits& device) {
  constexpr std::int64_t kKibibyte = 1024;
  const int architecture = device.ptx_architecture;
  if (architecture == 90 || architecture == 100) return 225 * kKibibyte;
  if (architecture == 80 || architecture == 87) return 161 * kKibibyte;
  return architecture > 80 ? 97 * kKibibyte : device.local_memory_bytes;
}

}  // namespace clgemm::autogemm
