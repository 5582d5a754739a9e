// NVIDIA's GPUs. The H100's rates, latencies and seeds are fitted to its timings. The others borrow
// them, and differ in the figures that NVIDIA publishes for each compute capability.
#include <array>

#include "autogemm/hardware/shared.hpp"

namespace clgemm::autogemm {
namespace {

using enum DataType;
using enum MatrixOpcode;

// Kernels with mma also use cp.async and ldmatrix, and those with wgmma the TMA, mbarrier and
// stmatrix. Outside sm_80 and sm_90, FP64 tensor cores are missing or no faster than the FP64
// units.
constexpr auto kHopper = std::to_array<MatrixInstruction>({
    {kMma, kHalf, 16, 16, 1280},
    {kMma, kBFloat16, 16, 16, 1280},
    {kMma, kFloat, 16, 8, 640},
    {kMma, kInt8, 16, 32, 2560},
    {kMma, kFloat8E4M3, 16, 32, 1024},  // On sm_90 it is converted to half.
    {kMma, kDouble, 16, 8, 128},
    {kMma, kDouble, 16, 4, 128},
    {kWgmma, kHalf, 64, 16, 2048},  // These five exist on sm_90 alone.
    {kWgmma, kBFloat16, 64, 16, 2048},
    {kWgmma, kFloat, 64, 8, 1024},
    {kWgmma, kInt8, 64, 32, 4096},
    {kWgmma, kFloat8E4M3, 64, 32, 4096},
});
constexpr auto kAmpere = std::to_array<MatrixInstruction>({{kMma, kHalf, 16, 16, 1024},
                                                           {kMma, kBFloat16, 16, 16, 1024},
                                                           {kMma, kFloat, 16, 8, 512},
                                                           {kMma, kInt8, 16, 32, 2048},
                                                           {kMma, kDouble, 8, 4, 64}});
constexpr auto kGeForce =
    std::to_array<MatrixInstruction>({{kMma, kHalf, 16, 16, 512},
                                      {kMma, kBFloat16, 16, 16, 512},
                                      {kMma, kFloat, 16, 8, 256},
                                      {kMma, kInt8, 16, 32, 1024},
                                      {kMma, kFloat8E4M3, 16, 32, 1024}});  // From sm_89 on.
constexpr auto kTuring = std::to_array<MatrixInstruction>(
    {{kShortMma, kHalf, 16, 16, 512}, {kShortMma, kInt8, 16, 32, 1024}});
constexpr auto kPascal = std::to_array<MatrixInstruction>({{kDp4a, kInt8, 16, 8, 128}});

// clang-format off
constexpr std::array kNvidiaSeeds = {
    // The H100 goes without the first two: it has no need of tiles that fit in 48 KiB.
    SeedList{"matrix", 4, R"(
tile_m=128 tile_n=64 warp_m=32 warp_n=32
tile_m=64 tile_n=64 warp_m=16 warp_n=32)"},
    SeedList{"mma", 4, R"(
tile_m=128 tile_n=64 tile_k_bytes=64 warp_m=64 warp_n=32
tile_m=64 tile_n=128 tile_k_bytes=64 warp_m=32 warp_n=64
tile_m=128 tile_n=64 tile_k_bytes=64 warp_m=64 warp_n=32 stages=2)"},
    SeedList{"tiled", 4, R"(
tile_m=128 tile_n=128 tile_k=16 thread_m=8 thread_n=8 registers=128
tile_m=128 tile_n=128 tile_k=8 thread_m=8 thread_n=8 registers=128
tile_m=128 tile_n=128 tile_k=8 thread_m=16 thread_n=8
tile_m=256 tile_n=128 tile_k=8 thread_m=8 thread_n=16 load_span=64
tile_m=128 tile_n=128 tile_k=8 thread_m=8 thread_n=16
tile_m=256 tile_n=128 tile_k=16 thread_m=8 thread_n=8 load_span=64
tile_m=192 tile_n=192 tile_k=8 thread_m=12 thread_n=12
tile_m=192 tile_n=192 tile_k=8 thread_m=8 thread_n=12
tile_m=96 tile_n=192 tile_k=8 thread_m=12 thread_n=12
tile_m=128 tile_n=64 tile_k=16 thread_m=8 thread_n=8 registers=128
tile_m=128 tile_n=64 tile_k=8 thread_m=8 thread_n=8 registers=128
tile_m=64 tile_n=128 tile_k=8 thread_m=8 thread_n=8 registers=128
tile_m=64 tile_n=64 tile_k=8 thread_m=8 thread_n=8
tile_m=48 tile_n=192 tile_k=8 thread_m=12 thread_n=12
tile_m=64 tile_n=32 tile_k=32 thread_m=8 thread_n=8 k_lanes=2 load_span=64
tile_m=32 tile_n=16 tile_k=128 thread_m=4 thread_n=4 k_lanes=8 load_span=64
tile_m=32 tile_n=8 tile_k=128 thread_m=2 thread_n=4 k_lanes=8 load_span=64
tile_m=16 tile_n=16 tile_k=128 thread_m=2 thread_n=4 k_lanes=8 load_span=64
tile_m=128 tile_n=256 tile_k=8 thread_m=8 thread_n=16
tile_m=128 tile_n=64 tile_k=16 thread_m=8 thread_n=8
tile_m=64 tile_n=128 tile_k=16 thread_m=8 thread_n=8
tile_m=128 tile_n=64 tile_k=32 thread_m=8 thread_n=8 k_lanes=2 load_span=64
tile_m=96 tile_n=96 tile_k=16 thread_m=12 thread_n=4
tile_m=64 tile_n=64 tile_k=32 thread_m=8 thread_n=8 k_lanes=4
tile_m=64 tile_n=64 tile_k=16 thread_m=8 thread_n=4
tile_m=64 tile_n=64 tile_k=16 thread_m=4 thread_n=4
tile_m=128 tile_n=32 tile_k=32 thread_m=8 thread_n=8 k_lanes=2 load_span=64
tile_m=32 tile_n=128 tile_k=32 thread_m=8 thread_n=8 k_lanes=2 load_span=64
tile_m=64 tile_n=32 tile_k=32 thread_m=8 thread_n=8 k_lanes=4 load_span=64
tile_m=48 tile_n=128 tile_k=16 thread_m=12 thread_n=8
tile_m=48 tile_n=64 tile_k=32 thread_m=12 thread_n=4 k_lanes=4 load_span=64
tile_m=64 tile_n=32 tile_k=32 thread_m=8 thread_n=4 k_lanes=4 load_span=64
tile_m=32 tile_n=64 tile_k=32 thread_m=4 thread_n=8 k_lanes=4 load_span=64
tile_m=64 tile_n=16 tile_k=64 thread_m=4 thread_n=4 k_lanes=4 load_span=64
tile_m=16 tile_n=64 tile_k=64 thread_m=4 thread_n=4 k_lanes=4 load_span=64
tile_m=32 tile_n=32 tile_k=64 thread_m=4 thread_n=4 k_lanes=4 load_span=64
tile_m=32 tile_n=32 tile_k=16 thread_m=4 thread_n=4
tile_m=32 tile_n=16 tile_k=64 thread_m=4 thread_n=4 k_lanes=8 load_span=64
tile_m=32 tile_n=16 tile_k=64 thread_m=4 thread_n=4 k_lanes=4 load_span=64
tile_m=16 tile_n=32 tile_k=64 thread_m=4 thread_n=4 k_lanes=8 load_span=64
tile_m=16 tile_n=8 tile_k=64 thread_m=2 thread_n=2 k_lanes=4 load_span=128
tile_m=16 tile_n=16 tile_k=64 thread_m=2 thread_n=2 k_lanes=4 load_span=64
tile_m=16 tile_n=16 tile_k=16 thread_m=2 thread_n=2
tile_m=8 tile_n=8 tile_k=64 thread_m=2 thread_n=2 k_lanes=8 load_span=128)"},
    SeedList{"tiled", 8, R"(
tile_m=64 tile_n=64 tile_k=8 thread_m=8 thread_n=4
tile_m=64 tile_n=64 tile_k=4 thread_m=8 thread_n=4
tile_m=128 tile_n=128 tile_k=4 thread_m=8 thread_n=8
tile_m=128 tile_n=64 tile_k=8 thread_m=8 thread_n=4
tile_m=64 tile_n=64 tile_k=16 thread_m=4 thread_n=4
tile_m=64 tile_n=32 tile_k=16 thread_m=4 thread_n=4 k_lanes=2
tile_m=32 tile_n=64 tile_k=16 thread_m=4 thread_n=4 k_lanes=2
tile_m=32 tile_n=32 tile_k=32 thread_m=4 thread_n=4 k_lanes=4 load_span=64
tile_m=32 tile_n=16 tile_k=32 thread_m=4 thread_n=2 k_lanes=4 load_span=64
tile_m=16 tile_n=32 tile_k=32 thread_m=2 thread_n=4 k_lanes=4 load_span=64
tile_m=16 tile_n=16 tile_k=32 thread_m=2 thread_n=2 k_lanes=4 load_span=64
tile_m=16 tile_n=16 tile_k=16 thread_m=2 thread_n=2
tile_m=16 tile_n=8 tile_k=64 thread_m=2 thread_n=2 k_lanes=4 load_span=128
tile_m=8 tile_n=8 tile_k=64 thread_m=2 thread_n=2 k_lanes=16 load_span=128)"},
    SeedList{"tiled", 16, R"(
tile_m=64 tile_n=64 tile_k=8 thread_m=4 thread_n=4
tile_m=64 tile_n=32 tile_k=8 thread_m=4 thread_n=4
tile_m=32 tile_n=32 tile_k=8 thread_m=2 thread_n=2
tile_m=16 tile_n=16 tile_k=16 thread_m=2 thread_n=2 k_lanes=4)"},
    SeedList{"mma", 4, R"(
tile_m=128 tile_n=128 tile_k_bytes=64 warp_m=64 warp_n=64 stages=4
tile_m=256 tile_n=128 tile_k_bytes=128 warp_m=64 warp_n=64 stages=3
tile_m=128 tile_n=128 tile_k_bytes=128 warp_m=64 warp_n=32 stages=3)"},
    SeedList{"mma", 8, R"(
tile_m=128 tile_n=128 tile_k_bytes=128 warp_m=64 warp_n=32 stages=4
tile_m=128 tile_n=128 tile_k_bytes=128 warp_m=32 warp_n=32 stages=4
tile_m=128 tile_n=128 tile_k_bytes=256 warp_m=64 warp_n=32 stages=3
tile_m=128 tile_n=64 tile_k_bytes=128 warp_m=64 warp_n=32 stages=3
tile_m=64 tile_n=128 tile_k_bytes=128 warp_m=32 warp_n=64 stages=3
tile_m=128 tile_n=64 tile_k_bytes=128 warp_m=32 warp_n=32 stages=4 double_k=8
tile_m=64 tile_n=64 tile_k_bytes=128 warp_m=32 warp_n=32 stages=4 double_k=8)"},
    SeedList{"mma", 4 | 8, R"(
tile_m=64 tile_n=64 tile_k_bytes=128 warp_m=32 warp_n=32 stages=3
tile_m=64 tile_n=64 tile_k_bytes=256 warp_m=32 warp_n=32 k_lanes=2 stages=4
tile_m=128 tile_n=64 tile_k_bytes=128 warp_m=32 warp_n=32 stages=4
tile_m=64 tile_n=32 tile_k_bytes=256 warp_m=32 warp_n=32 k_lanes=4 stages=4
tile_m=32 tile_n=64 tile_k_bytes=256 warp_m=32 warp_n=32 k_lanes=4 stages=4
tile_m=48 tile_n=64 tile_k_bytes=256 warp_m=48 warp_n=16 k_lanes=2 stages=3
tile_m=32 tile_n=32 tile_k_bytes=256 warp_m=16 warp_n=16 k_lanes=2 stages=4
tile_m=32 tile_n=32 tile_k_bytes=128 warp_m=16 warp_n=16 stages=2
tile_m=64 tile_n=16 tile_k_bytes=256 warp_m=16 warp_n=16 k_lanes=2 stages=4
tile_m=16 tile_n=64 tile_k_bytes=256 warp_m=16 warp_n=16 k_lanes=2 stages=4
tile_m=32 tile_n=16 tile_k_bytes=512 warp_m=16 warp_n=16 k_lanes=4 stages=4
tile_m=16 tile_n=32 tile_k_bytes=512 warp_m=16 warp_n=16 k_lanes=4 stages=4
tile_m=16 tile_n=16 tile_k_bytes=512 warp_m=16 warp_n=16 k_lanes=8 stages=4
tile_m=16 tile_n=16 tile_k_bytes=256 warp_m=16 warp_n=16 k_lanes=8 stages=2
tile_m=16 tile_n=16 tile_k_bytes=128 warp_m=16 warp_n=8 k_lanes=2 stages=2
tile_m=32 tile_n=8 tile_k_bytes=512 warp_m=16 warp_n=8 k_lanes=4 stages=4
tile_m=64 tile_n=64 tile_k_bytes=64 warp_m=32 warp_n=32 stages=4
tile_m=32 tile_n=32 tile_k_bytes=128 warp_m=16 warp_n=16 k_lanes=2 stages=2
tile_m=64 tile_n=64 tile_k_bytes=64 warp_m=32 warp_n=16 stages=2)"},
    SeedList{"mma", 16, R"(
tile_m=64 tile_n=64 tile_k_bytes=256 warp_m=32 warp_n=16 stages=4
tile_m=64 tile_n=128 tile_k_bytes=256 warp_m=16 warp_n=64 stages=3 double_k=8
tile_m=128 tile_n=64 tile_k_bytes=256 warp_m=32 warp_n=32 stages=3
tile_m=64 tile_n=64 tile_k_bytes=128 warp_m=32 warp_n=32 stages=4 double_k=8
tile_m=64 tile_n=64 tile_k_bytes=256 warp_m=16 warp_n=32 stages=3 double_k=8
tile_m=64 tile_n=32 tile_k_bytes=256 warp_m=32 warp_n=16 stages=3
tile_m=32 tile_n=32 tile_k_bytes=256 warp_m=16 warp_n=16 stages=4
tile_m=32 tile_n=16 tile_k_bytes=512 warp_m=16 warp_n=16 k_lanes=4 stages=3
tile_m=16 tile_n=32 tile_k_bytes=512 warp_m=16 warp_n=16 k_lanes=4 stages=3
tile_m=16 tile_n=8 tile_k_bytes=512 warp_m=16 warp_n=8 k_lanes=4 stages=4)"},
    SeedList{"hopper", 4, R"(
tile_m=256 tile_n=128 stages=4 slots=2
tile_m=256 tile_n=128 stages=3 slots=4
tile_m=128 tile_n=128 stages=6 slots=2
tile_m=192 tile_n=128 stages=4 slots=4
tile_m=192 tile_n=192 stages=4 slots=1
tile_m=128 tile_n=128 stages=3 slots=1 groups=2
tile_m=128 tile_n=192 stages=4 slots=2
tile_m=128 tile_n=64 stages=8 slots=2
tile_m=64 tile_n=128 stages=8 slots=1
tile_m=128 tile_n=64 stages=4 slots=2 groups=2
tile_m=64 tile_n=64 stages=12 slots=1
tile_m=64 tile_n=64 stages=6 slots=1 groups=2
tile_m=128 tile_n=64 stages=2 slots=2 groups=3
tile_m=256 tile_n=192 stages=3 slots=2)"},
    SeedList{"hopper", 4, R"(
tile_m=128 tile_n=128 stages=2 slots=1
tile_m=64 tile_n=128 stages=3 slots=1
tile_m=128 tile_n=64 stages=3 slots=1
tile_m=64 tile_n=64 stages=4 slots=1)", 3},
    SeedList{"hopper", 4, R"(
tile_m=128 tile_n=128 stages=3 slots=2
tile_m=128 tile_n=64 stages=4 slots=2
tile_m=64 tile_n=128 stages=4 slots=1)", 2},
};
// clang-format on

struct Capability {
  int floats;  // Multiply-adds in a cycle.
  int doubles;
  int memory_bytes;
  int max_work_items;
  int local_kib;
};

// The driver reports 48 KiB of local memory, but on the H100 builds static arrays of nearly all.
constexpr GpuProfile Profile(std::string_view architectures, Capability has,
                             std::span<const MatrixInstruction> instructions) {
  const bool is_timed = architectures == "sm_90";
  return {.architectures = architectures,
          .unit = {.warp_size = 32,
                   .schedulers = 4,
                   .registers_per_lane = 512,
                   .register_granule = 8,
                   .max_registers = 255,
                   .max_work_items = has.max_work_items,
                   .max_groups = has.max_work_items / 64,
                   .local_bytes = has.local_kib * kKib},
          .rates = {.float_multiply_adds = 1.0 * has.floats,
                    .double_multiply_adds = 1.0 * has.doubles,
                    .integer_multiply_adds = 64,
                    .memory_bytes = 1.0 * has.memory_bytes,
                    .copy_bytes = has.memory_bytes + 1.0,
                    .cache_bytes = 98,
                    .store_bytes = 24,
                    .cycles_per_cache_line = 1.26},
          .latencies = {.call_seconds = 13.3e-6,
                        .further_launch_seconds = 3.27e-6,
                        .enqueue_seconds = 8.12e-6,
                        .through_local_memory = {710, 310, 790, 660},
                        .through_registers = {2600, 110, 400, 270},
                        .loss_alone = 0.019,
                        .loss_with_four_warps = 0.15},
          .group_local_bytes = has.local_kib > 96 ? (has.local_kib - 1) * kKib : 0,
          .is_timed = is_timed,
          .instructions = instructions,
          .seeds = std::span(kNvidiaSeeds).subspan(is_timed ? 2 : 0)};
}

constexpr Capability kDataCentre = {
    .floats = 128, .doubles = 64, .memory_bytes = 10, .max_work_items = 2048, .local_kib = 226};
constexpr Capability kDesktop = {
    .floats = 128, .doubles = 2, .memory_bytes = 4, .max_work_items = 1536, .local_kib = 98};
constexpr std::array kNvidiaProfiles = {
    Profile("sm_90", kDataCentre, kHopper),
    Profile("sm_100", kDataCentre, std::span(kHopper).first(7)),
    Profile(
        "sm_80",
        {.floats = 64, .doubles = 32, .memory_bytes = 10, .max_work_items = 2048, .local_kib = 162},
        kAmpere),
    Profile(
        "sm_87",
        {.floats = 128, .doubles = 2, .memory_bytes = 8, .max_work_items = 1536, .local_kib = 162},
        std::span(kGeForce).first(4)),
    Profile("sm_89 sm_1", kDesktop, kGeForce),
    Profile("sm_8", kDesktop, std::span(kGeForce).first(4)),
    Profile(
        "sm_75",
        {.floats = 64, .doubles = 2, .memory_bytes = 5, .max_work_items = 1024, .local_kib = 64},
        kTuring),
    Profile(
        "sm_7",
        {.floats = 64, .doubles = 32, .memory_bytes = 7, .max_work_items = 2048, .local_kib = 96},
        kPascal),
    Profile(
        "sm_61 sm_62",
        {.floats = 128, .doubles = 4, .memory_bytes = 8, .max_work_items = 2048, .local_kib = 96},
        kPascal),
    Profile(
        "sm_",
        {.floats = 128, .doubles = 4, .memory_bytes = 8, .max_work_items = 2048, .local_kib = 64},
        {})};

}  // namespace

std::span<const GpuProfile> NvidiaProfiles() { return kNvidiaProfiles; }

}  // namespace clgemm::autogemm
