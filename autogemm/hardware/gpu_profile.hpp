// All that the generator knows about a GPU architecture beyond what OpenCL reports. Each vendor's
// profiles stand in one file of this folder.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "autogemm/model/device_traits.hpp"
#include "clgemm/types.hpp"

namespace clgemm::autogemm {

/// What a compute unit holds at once. A warp is the work-items that execute in step, and each of
/// the unit's schedulers has its own warps and its own registers.
struct ComputeUnit {
  int warp_size;
  int schedulers;
  int registers_per_lane;  ///< Of 32 bits, which the warps of one scheduler share.
  int register_granule;
  int max_registers;  ///< For one work-item.
  int max_work_items;
  int max_groups;
  int local_bytes = 0;  ///< For all of its work-groups; 0 if no more than one group may declare.
};

/// For one compute unit and cycle. OpenCL reports no bandwidth, but it grows with both.
struct Rates {
  double float_multiply_adds;
  double double_multiply_adds;
  double integer_multiply_adds;
  double memory_bytes;  ///< Read by a product.
  double copy_bytes;    ///< Read or written by a kernel that only copies.
  double cache_bytes;
  double store_bytes;
  double cycles_per_cache_line;
};

/// The part of a kernel's cycles that does not grow with its tile; see Tiling.
struct FixedCycles {
  double step_latency;
  double tile;
  double tile_latency;
  double setup;
};

struct Latencies {
  double call_seconds;            ///< Of an empty kernel, as the host sees it.
  double further_launch_seconds;  ///< On the device.
  double enqueue_seconds;         ///< On the host.
  FixedCycles through_local_memory;
  FixedCycles through_registers;  ///< For kernels that load their operands straight into them.
  double loss_alone;            ///< The share that a work-group loses if no other hides its waits.
  double loss_with_four_warps;  ///< The further share, which shrinks as more warps are resident.
};

enum class MatrixOpcode {
  kMma,
  kShortMma,  ///< sm_75's, of which several make one of kMma's shape.
  kWgmma,
  kWmma11,  ///< RDNA 3's.
  kWmma12,  ///< RDNA 4's.
  kMfma,
  kMfma3,  ///< CDNA 3's for int8.
  kDpas,
  // The rest are dot products of four bytes, which a kernel arranges like a matrix instruction.
  kAmdDot,
  kDp4a,
  kKhronosDot,
};

struct MatrixInstruction {
  MatrixOpcode opcode;
  DataType input;  ///< For NVIDIA's instructions, kFloat stands for TF32.
  int m;
  int k;                        ///< Of one step of a kernel, which may take several instructions.
  int multiply_adds_per_cycle;  ///< Of one compute unit.
};

/// Configurations of one family, the most widely useful first. Each line is one, as name=value
/// pairs; parameters that it leaves out take their defaults.
struct SeedList {
  std::string_view family;
  int accumulator_sizes;  ///< The sizes in bytes of the accumulators that they suit, or-ed
                          ///< together.
  std::string_view lines;
  int planes = 1;  ///< Of the math mode; see MathScheme.
};

struct GpuProfile {
  /// Prefixes of DeviceTraits::architecture, with spaces between them. The first match wins.
  std::string_view architectures;
  ComputeUnit unit;
  Rates rates;
  Latencies latencies;
  /// Local memory that a work-group can declare; 0 if it is what the driver reports.
  int group_local_bytes = 0;
  /// Seeds may pass the reported local memory, or cap registers, only on a GPU where that was
  /// timed.
  bool is_timed = false;
  std::span<const MatrixInstruction> instructions{};
  std::span<const SeedList> seeds{};

  /// The most registers that each of a work-group's `work_items` can have.
  int RegisterLimit(int work_items) const;
  int UnitRegisters() const { return unit.registers_per_lane * unit.schedulers * unit.warp_size; }
};

/// One function for each file.
std::span<const GpuProfile> NvidiaProfiles();
std::span<const GpuProfile> AmdProfiles();
std::span<const GpuProfile> IntelProfiles();
std::span<const GpuProfile> OtherProfiles();

/// For a device that none of them lists.
const GpuProfile& GeneralProfile(const DeviceTraits& device);

const GpuProfile& ProfileOf(const DeviceTraits& device);

/// The device's instruction for this input, with this k if `k` is not 0; null if it has none or may
/// not use it. Complex double uses that of double.
const MatrixInstruction* FindMatrixInstruction(const DeviceTraits& device, MatrixOpcode opcode,
                                               DataType input, int k = 0);

/// Whether atomics can order memory between work-groups, as isa/ptx/ticket.cl needs.
inline bool HasScopedAtomics(const DeviceTraits& device) {
  return device.TakesPtx() && device.ptx_architecture >= 70;
}

/// Local memory that one work-group can declare.
std::int64_t UsableLocalMemory(const DeviceTraits& device);

}  // namespace clgemm::autogemm
