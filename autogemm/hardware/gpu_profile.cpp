#include "autogemm/hardware/gpu_profile.hpp"

#include <algorithm>

namespace clgemm::autogemm {
namespace {

bool Matches(const GpuProfile& profile, std::string_view architecture) {
  for (std::string_view rest = profile.architectures; !rest.empty();) {
    const std::string_view prefix = rest.substr(0, rest.find(' '));
    if (architecture.starts_with(prefix)) return true;
    rest.remove_prefix(std::min(prefix.size() + 1, rest.size()));
  }
  return false;
}

GpuProfile WithRate(GpuProfile profile, double multiply_adds) {
  profile.rates.float_multiply_adds = multiply_adds;
  profile.rates.double_multiply_adds = profile.rates.integer_multiply_adds = multiply_adds;
  return profile;
}

}  // namespace

int GpuProfile::RegisterLimit(int work_items) const {
  return std::min(unit.max_registers, UnitRegisters() / work_items);
}

const GpuProfile& ProfileOf(const DeviceTraits& device) {
  // A CPU runs a work-group's items nearly one by one.
  static const GpuProfile cpu = WithRate(NvidiaProfiles().back(), 1);
  static const GpuProfile unknown = WithRate(NvidiaProfiles().back(), 64);
  if (device.kind == DeviceKind::kCpu) return cpu;
  for (const GpuProfile& profile : NvidiaProfiles()) {
    if (Matches(profile, device.architecture)) return profile;
  }
  return unknown;
}

const MatrixInstruction* FindMatrixInstruction(const DeviceTraits& device, MatrixOpcode opcode,
                                               DataType input, int k) {
  if (!device.TakesPtx()) return nullptr;
  if (input == DataType::kComplexDouble) input = DataType::kDouble;
  for (const MatrixInstruction& one : ProfileOf(device).instructions) {
    if (one.opcode == opcode && one.input == input && (k == 0 || k == one.k)) return &one;
  }
  return nullptr;
}

std::int64_t UsableLocalMemory(const DeviceTraits& device) {
  const int declared = device.ptx_architecture > 0 ? ProfileOf(device).group_local_bytes : 0;
  return declared > 0 ? declared : device.local_memory_bytes;
}

}  // namespace clgemm::autogemm
