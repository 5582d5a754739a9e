#include "autogemm/hardware/gpu_profile.hpp"

#include <algorithm>
#include <array>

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

const GpuProfile* FindProfile(std::string_view architecture) {
  for (const auto profiles : {NvidiaProfiles(), AmdProfiles(), IntelProfiles(), OtherProfiles()}) {
    for (const GpuProfile& profile : profiles) {
      if (Matches(profile, architecture)) return &profile;
    }
  }
  return nullptr;
}

// Whether the device's compiler can be made to emit the instruction.
bool Compiles(const DeviceTraits& device, MatrixOpcode opcode) {
  using enum MatrixOpcode;
  if (!device.allows_vendor_instructions) return false;
  if (opcode <= kWgmma || opcode == kDp4a) return device.ptx_architecture > 0;
  if (opcode == kDpas) return device.has_intel_matrix_extension;
  return opcode == kKhronosDot ? device.has_integer_dot_product : device.has_amd_builtins;
}

}  // namespace

int GpuProfile::RegisterLimit(int work_items) const {
  return std::min(unit.max_registers, UnitRegisters() / work_items);
}

const GpuProfile& ProfileOf(const DeviceTraits& device) {
  // An estimate asks many times, so the last answer is kept. A string would need a destructor.
  thread_local std::array<char, 16> last_architecture{};
  thread_local const GpuProfile* last = nullptr;
  if (device.architecture != last_architecture.data()) {
    last = FindProfile(device.architecture);
    last_architecture = {};
    device.architecture.copy(last_architecture.data(), last_architecture.size() - 1);
  }
  return last != nullptr && device.kind != DeviceKind::kCpu ? *last : GeneralProfile(device);
}

const MatrixInstruction* FindMatrixInstruction(const DeviceTraits& device, MatrixOpcode opcode,
                                               DataType input, int k) {
  if (!Compiles(device, opcode)) return nullptr;
  // An extension, and so in no profile. Its rate is a guess.
  static constexpr MatrixInstruction kKhronos{MatrixOpcode::kKhronosDot, DataType::kInt8, 16, 8,
                                              256};
  if (opcode == kKhronos.opcode) return input == kKhronos.input ? &kKhronos : nullptr;
  if (input == DataType::kComplexDouble) input = DataType::kDouble;
  if (input == DataType::kFloat8E5M2) input = DataType::kFloat8E4M3;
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
