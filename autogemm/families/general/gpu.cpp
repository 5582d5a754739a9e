#include <fmt/core.h>

#include "autogemm/families/general/general.hpp"
#include "autogemm/hardware/gpu_profile.hpp"
#include "autogemm/isa/ptx/matrix_instructions.hpp"
#include "autogemm/parts/call.hpp"
#include "autogemm/parts/cost/cost_model.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kPortableKernel{"gemm_general", "families/general/gpu.cl", Tier::kPortable,
                                         [](const KernelSpec&) { return std::string(); }};
constexpr KernelTemplate kGeneralMmaKernel{"gemm_general", "families/general/gpu.cl",
                                           Tier::kVendorInstructions, EmitMma};

enum GeneralGpuParameter : std::size_t { kEdge, kThreadM, kThreadN };

// Float stays FP32 in every math mode, so that one kernel serves them all.
const MatrixInstruction* InstructionFor(const DeviceTraits& device, const Problem& problem) {
  if (!device.TakesPtx() || problem.InputType() == DataType::kFloat ||
      IsComplex(problem.InputType()))
    return nullptr;
  return FindMatrixInstruction(device, MatrixOpcode::kMma, problem.InputType());
}

class GeneralGpu final : public GeneralFamily {
 public:
  explicit GeneralGpu(bool on_tensor_cores) : on_tensor_cores_(on_tensor_cores) {}

  std::string_view Name() const override { return on_tensor_cores_ ? "general_mma" : "general"; }
  Tier GetTier() const override {
    return on_tensor_cores_ ? Tier::kVendorInstructions : Tier::kPortable;
  }

  const ParameterSpace& Space() const override {
    static const ParameterSpace space = {
        {"edge", {8, 16}, 16, "work-items along either side of a work-group"},
        {"thread_m", {2, 4, 8}, 4, "rows of C for a work-item"},
        {"thread_n", {2, 4, 8}, 4, "columns of C for a work-item"}};
    return space;
  }

  std::vector<Config> Choices(const DeviceTraits& device, const Problem& problem) const override {
    if (device.kind == DeviceKind::kCpu) return {};
    const int bytes = SumBytes(problem);
    const int modest = bytes == 16 ? 2 : 4;
    std::vector<Config> choices = {{16, modest, modest}, {8, modest, modest}};
    // Only NVIDIA's compiler is known to keep a larger tile in registers.
    if (device.ptx_architecture > 0) {
      choices.insert(choices.begin(),
                     {16, on_tensor_cores_ ? modest : 2 * modest, bytes == 4 ? 8 : 4});
    }
    return choices;
  }

  Shape Footprint(const Problem& problem, const Config& config) const override {
    const int per_word = on_tensor_cores_ ? SumBytes(problem) / SizeOf(problem.InputType()) : 1;
    const std::int64_t edge = config[kEdge];
    return {edge * config[kThreadM], edge * config[kThreadN], edge * per_word};
  }

 private:
  Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                        const Config& config) const override {
    const int edge = config[kEdge];
    const int bytes = SumBytes(problem);
    if (on_tensor_cores_) {
      if (InstructionFor(device, problem) == nullptr) {
        return "the device has no mma.sync for this type";
      }
      if (edge != 16) return "its eight warps need an edge of 16";
    }
    const int columns = on_tensor_cores_ ? config[kThreadN] / 2 : config[kThreadN];
    if (std::min(config[kThreadM], columns) * bytes < kMaxAlignment) {
      return "a work-item's rows and columns must each fill 16 bytes";
    }
    if (config[kThreadM] * config[kThreadN] * bytes > 512) return "it would spill registers";
    if (edge * edge > device.max_work_group_size) {
      return fmt::format("it needs work-groups of {}, and the device allows {}", edge * edge,
                         device.max_work_group_size);
    }
    const int local_bytes = edge * (edge * (config[kThreadM] + config[kThreadN]) * bytes + 64);
    if (local_bytes > device.local_memory_bytes) {
      return fmt::format("it needs {} bytes of local memory, and the device has {}", local_bytes,
                         device.local_memory_bytes);
    }
    return std::nullopt;
  }

  Grid GetGrid(const DeviceTraits& device, const Problem& problem,
               const Config& config) const override {
    const Shape tile = Footprint(problem, config);
    const int threads = config[kEdge] * config[kEdge];
    // The loads, and not the tensor cores, set the pace.
    const double multiply_adds = on_tensor_cores_
                                     ? 512.0 / SizeOf(problem.InputType())
                                     : 0.6 * MultiplyAddsPerCycle(device, problem.InputType());
    return {.tile = tile,
            .group_size = threads,
            .groups_per_unit = 2,
            .least_slice = static_cast<int>(4 * tile.k),
            .elements_per_adder = threads,
            .flops_per_cycle = 2 * multiply_adds};
  }

  KernelSpec GetKernel(const DeviceTraits& device, const Problem& problem,
                       const Config& config) const override {
    KernelSpec kernel{on_tensor_cores_ ? &kGeneralMmaKernel : &kPortableKernel,
                      TypeConstants(problem.InputType(), problem.c.type, on_tensor_cores_)};
    kernel.constants.insert(kernel.constants.end(), {{"EDGE", config[kEdge]},
                                                     {"THREAD_M", config[kThreadM]},
                                                     {"THREAD_N", config[kThreadN]},
                                                     {"C_BYTES", SizeOf(problem.c.type)}});
    if (on_tensor_cores_) {
      const MatrixInstruction& mma = *InstructionFor(device, problem);
      kernel.constants.insert(kernel.constants.end(), {{"MMA_M", mma.m}, {"MMA_K", mma.k}});
    }
    return kernel;
  }

  bool on_tensor_cores_;
};

}  // namespace

const Family& GeneralMmaFamily() {
  static const GeneralGpu& family = *new GeneralGpu(true);
  return family;
}

const Family& GeneralGpuFamily() {
  static const GeneralGpu& family = *new GeneralGpu(false);
  return family;
}

}  // namespace clgemm::autogemm
