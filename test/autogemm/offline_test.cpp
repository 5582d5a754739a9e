// Passes sampled kernels through compilers for devices that are not here. CLGEMM_TEST_CASES is the
// number of plans for each family and target.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <unordered_set>

#include "autogemm/emit/source.hpp"
#include "autogemm/hardware/gpu_profile.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/select/selection.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::autogemm {
namespace {

using Command = std::vector<std::string>;

testing::AssertionResult Succeeds(const Command& command) {
  using platform::ChildProcess;
  constexpr std::chrono::minutes kPatience{5};
  ChildProcess child(command, {.errors = platform::ChildOptions::Errors::kMergeWithOutput});
  std::string output;
  for (std::string line; child.ReadLine(line, kPatience) == ChildProcess::ReadStatus::kLine;) {
    output += line + '\n';
  }
  if (child.Wait(kPatience) == 0) return testing::AssertionSuccess() << output;
  return testing::AssertionFailure() << command[0] << " failed:\n" << output;
}

// Empty if there is none. CUDA 13's knows nothing older than sm_75.
std::string PtxasFor(int architecture) {
  return architecture < 75 ? platform::GetEnv("CLGEMM_TEST_OLD_PTXAS").value_or("") : PTXAS;
}

// The library of NVIDIA's driver that turns OpenCL C into PTX, which needs no GPU. Clang stands in
// for it unless it is named.
std::optional<std::string> NvidiasCompiler() {
  return platform::GetEnv("CLGEMM_TEST_NVIDIA_COMPILER");
}

testing::AssertionResult NvidiaMakesPtx(const KernelSpec& kernel, int architecture,
                                        std::string& ptx) {
  using Compile = int(const char** sources, int count, const std::size_t* lengths,
                      const char* options, char** log, char** ptx);
  auto* compile =
      reinterpret_cast<Compile*>(platform::LoadSymbol(*NvidiasCompiler(), "NvCliCompileProgram"));
  if (compile == nullptr)
    return testing::AssertionFailure() << "cannot load " << *NvidiasCompiler();
  const std::string source = EmitSource(kernel);
  const std::string options =
      fmt::format("-cl-nv-arch sm_{} -cl-nv-cstd=CL1.2 -nv-m64", architecture);
  const char* text = source.c_str();
  const std::size_t length = source.size();
  char* log = nullptr;
  char* binary = nullptr;
  if (compile(&text, 1, &length, options.c_str(), &log, &binary) != 0)
    return testing::AssertionFailure() << log;
  ptx = binary;
  ptx.resize(std::min(ptx.size(), ptx.find(".metadata_section")));  // For the driver alone.
  return testing::AssertionSuccess();
}

// 0 if the text lacks the label.
int NumberAfter(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  return at == std::string_view::npos ? 0
                                      : std::stoi(std::string(text.substr(at + label.size(), 20)));
}

class Offline : public testing::Test {
 protected:
  void SetUp() override {
    if (std::string_view(OFFLINE_CLANG).empty()) GTEST_SKIP() << "clang-19 is not installed";
  }

  testing::AssertionResult Compiles(const KernelSpec& kernel, Command flags) const {
    platform::WriteFileAtomically(source_, EmitSource(kernel));
    flags.insert(flags.begin(), {OFFLINE_CLANG, "-x", "cl", "-Dasm=__asm__", source_});
    return Succeeds(flags);
  }

  testing::AssertionResult ClangMakesPtx(const KernelSpec& kernel, int architecture,
                                         std::string& ptx) const {
    const std::string path = folder_.Path("kernel.ptx");
    const testing::AssertionResult compiled =
        Compiles(kernel, {"-cl-std=CL1.2", "-target", "nvptx64-unknown-nvidiacl",
                          "-march=sm_" + std::to_string(architecture), "-O2", "-Xclang",
                          "-target-feature", "-Xclang", "+ptx84", "-Xclang",
                          "-mlink-builtin-bitcode", "-Xclang", LIBCLC, "-S", "-o", path});
    if (compiled) ptx = *platform::ReadFile(path, 1 << 26);
    return compiled;
  }

  testing::AssertionResult Assembles(const Launch& launch, int architecture) const {
    const KernelSpec& kernel = launch.kernel;
    std::string target = "sm_" + std::to_string(architecture);
    const int newest_known = std::min(architecture, 90);
    std::string text;
    testing::AssertionResult compiled = NvidiasCompiler()
                                            ? NvidiaMakesPtx(kernel, newest_known, text)
                                            : ClangMakesPtx(kernel, newest_known, text);
    if (!compiled) return compiled;
    if (kernel.source->edit_binary != nullptr) {
      text = kernel.source->edit_binary(text);
      target += 'a';
    } else if (const std::size_t array = text.find("memory["); array != std::string::npos) {
      // ptxas holds static arrays to CUDA's 48 KiB, which the OpenCL driver does not.
      if (std::stoi(text.substr(array + 7)) > 49152)
        text.replace(array, text.find(']', array) - array, "memory[49152");
    }
    // As NVIDIA's driver does. Without it, ptxas knows no limit on registers.
    const std::string cap = kernel.options.substr(kernel.options.rfind('=') + 1);
    if (!NvidiasCompiler() || !cap.empty()) {
      text.insert(text.find('{', text.find(".entry")),
                  cap.empty() ? fmt::format(".reqntid {}\n", launch.group_size)
                              : fmt::format(".maxnreg {}\n", cap));
    }
    const std::string ptx = folder_.Path("kernel.ptx");
    platform::WriteFileAtomically(ptx, text);
    return Succeeds(
        {PtxasFor(architecture), "-v", "-arch=" + target, ptx, "-o", folder_.Path("kernel.cubin")});
  }

  // Calls `check` on each launch of `count` plans of each family from the tier `lowest` up.
  template <typename Check>
  void ForKernels(const DeviceTraits& device, Tier lowest, int count, Check check) {
    if (const char* cases = std::getenv("CLGEMM_TEST_CASES")) count = std::stoi(cases);
    int kernels = 0;
    for (const Family* family : Families()) {
      if (family->GetTier() < lowest) continue;
      for (int found = 0, attempt = 0; found < count && attempt < 20 * count; ++attempt) {
        Problem problem = attempt % 3 == 2 ? sampler_.MixedProblem() : sampler_.Problem(device);
        if (found % 2 == 1) problem = sampler_.Extended(problem);
        const std::optional<Variant> variant = sampler_.Variant(*family, device, problem);
        if (!variant) continue;
        found += family->Name() == "emulated" ? 3 : 1;  // Its plans have many kernels.
        for (const Launch& launch : variant->MakePlan(device, problem).launches) {
          EXPECT_TRUE(check(launch)) << test::Describe(device, problem, *variant);
          ++kernels;
        }
      }
    }
    EXPECT_GT(kernels, 0);
  }

  test::Sampler sampler_{4};
  test::ScopedFolder folder_;
  std::string source_ = folder_.Path("kernel.cl");
};

TEST_F(Offline, PortableKernelsPassAStrictOpenCl11FrontEnd) {
  for (const DeviceTraits& device : {test::AmdGpu(), test::SmallGpu(), test::TraitsOf("adreno"),
                                     WithoutVendorInstructions(test::Cpu(16))}) {
    ForKernels(device, Tier::kReference, 6, [&](const Launch& launch) {
      return Compiles(launch.kernel,
                      {"-cl-std=CL1.1", "-target", "spir64", "-fsyntax-only", "-Werror"});
    });
  }
}

// A plan may decode or copy an input first, and each kernel of it must know the types.
TEST_F(Offline, PlansOfEveryPairOfTypesPassTheFrontEnd) {
  const DeviceTraits device = test::AmdGpu();
  std::unordered_set<KernelSpec, KernelSpecHash> seen;
  for (const InputTypes types : AllInputTypes()) {
    const Problem problem = test::Dense(types, "TN", {200, 200, 256});
    for (const Launch& launch : ParseVariant("tiled repack=2").MakePlan(device, problem).launches) {
      if (!seen.insert(launch.kernel).second) continue;
      EXPECT_TRUE(Compiles(launch.kernel, {"-cl-std=CL1.1", "-target", "spir64", "-fsyntax-only"}))
          << NameOf(types);
    }
  }
}

// Unoptimised, as under Mesa, vectors have no members for their elements.
TEST_F(Offline, PortableKernelsPassMesasFrontEnd) {
  ForKernels(test::TraitsOf("unknown"), Tier::kPortable, 4, [&](const Launch& launch) {
    return Compiles(launch.kernel,
                    {"-cl-std=CL1.2", "-target", "spir64", "-O0", "-fsyntax-only", "-Werror"});
  });
}

TEST_F(Offline, PortableKernelsPassTheAmdBackEnd) {
  for (const char* processor : {"-mcpu=gfx90a", "-mcpu=gfx1100"}) {
    ForKernels(test::AmdGpu(), Tier::kReference, 1, [&](const Launch& launch) {
      return Compiles(launch.kernel, {"-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", processor,
                                      "-nogpulib", "-O2", "-S", "-o", folder_.Path("kernel.s")});
    });
  }
}

TEST_F(Offline, CpuKernelsPassTheFrontEndsOfTheirProcessors) {
  const auto check = [&](int lanes, const char* target, const char* processor) {
    ForKernels(test::Cpu(lanes), Tier::kPortable, 2, [&](const Launch& launch) {
      return Compiles(launch.kernel, {"-cl-std=CL1.2", "-target", target, processor, "-Xclang",
                                      "-cl-ext=+cl_khr_fp64", "-fsyntax-only", "-Werror"});
    });
  };
  check(4, "aarch64-linux-gnu", "-march=armv8-a");
  check(8, "x86_64-linux-gnu", "-march=haswell");
  check(16, "x86_64-linux-gnu", "-march=skylake-avx512");
}

TEST_F(Offline, AvxVnniAssemblesForAProcessorOlderThanIt) {
  const Plan plan =
      ParseVariant("packed vector_bytes=32 tile_vectors=1 tile_columns=1")
          .MakePlan(test::Cpu(8), test::Dense(DataType::kInt8, "NN", {512, 512, 512}));
  const std::string path = folder_.Path("kernel.s");
  ASSERT_TRUE(Compiles(
      plan.launches.front().kernel,
      {"-cl-std=CL1.2", "-target", "x86_64-linux-gnu", "-march=haswell", "-O1", "-S", "-o", path}));
  EXPECT_NE(platform::ReadFile(path, 1 << 26)->find("{vex}\tvpdpbusd"), std::string::npos);
}

TEST_F(Offline, TensorCoreKernelsAssemble) {
  if (std::string_view(PTXAS).empty() || std::string_view(LIBCLC).empty()) {
    GTEST_SKIP() << "ptxas or libclc is not installed";
  }
  // NVIDIA's own compiler also gets the portable kernels.
  const Tier lowest = NvidiasCompiler() ? Tier::kReference : Tier::kVendorInstructions;
  for (const int architecture : {75, 80, 89, 90}) {
    ForKernels(test::NvidiaGpu(architecture), lowest, architecture == 90 ? 4 : 2,
               [&](const Launch& launch) { return Assembles(launch, architecture); });
  }
}

// Prints what each kernel takes. CLGEMM_TEST_CASES adds the complex types and mma.sync.
TEST_F(Offline, EmulationsAssembleWithoutSpills) {
  if (std::string_view(PTXAS).empty() || std::string_view(LIBCLC).empty()) {
    GTEST_SKIP() << "ptxas or libclc is not installed";
  }
  const bool all = std::getenv("CLGEMM_TEST_CASES") != nullptr;
  std::unordered_set<KernelSpec, KernelSpecHash> seen;
  for (const DataType type : kInputTypes) {
    if (!AppliesTo(MathMode::kEmulated, type) || (IsComplex(type) && !all)) continue;
    const Problem problem = test::Dense(type, "NT", {4096, 4096, 4096}, MathMode::kEmulated);
    for (const int architecture : {90, all ? 80 : 90}) {
      const Plan plan = ParseVariant("emulated").MakePlan(test::NvidiaGpu(architecture), problem);
      for (const Launch& launch : plan.launches) {
        // The native kernel is as good as it is without its gate.
        if (&launch == &plan.launches.at(4) || !seen.insert(launch.kernel).second) continue;
        const testing::AssertionResult assembled = Assembles(launch, architecture);
        ASSERT_TRUE(assembled);
        const std::string_view log = assembled.message();
        const std::string_view kernel = log.substr(log.find("Compiling entry function"));
        fmt::print("{:3} registers: {} for {}\n", NumberAfter(kernel, "Used "),
                   launch.kernel.source->entry, NameOf(type));
        EXPECT_EQ(NumberAfter(kernel, "stack frame, "), 0);
        EXPECT_EQ(log.find("serialized"), std::string_view::npos) << log;
      }
    }
  }
}

TEST_F(Offline, TheTileThatBorrowsRegistersAssembles) {
  if (std::string_view(PTXAS).empty() || std::string_view(LIBCLC).empty()) {
    GTEST_SKIP() << "ptxas or libclc is not installed";
  }
  const DeviceTraits device = test::NvidiaGpu(90);
  const Problem problem = test::Dense(DataType::kHalf, "NT", {1000, 1000, 1000});
  const Variant variant = ParseVariant("hopper tile_m=256 tile_n=192 stages=3");
  ASSERT_EQ(variant.Refuses(device, problem), std::nullopt);
  EXPECT_TRUE(Assembles(variant.MakePlan(device, problem).launches.back(), 90));
}

TEST_F(Offline, KernelsForBlocksAndFloat8Assemble) {
  if (std::string_view(PTXAS).empty() || std::string_view(LIBCLC).empty()) {
    GTEST_SKIP() << "ptxas or libclc is not installed";
  }
  const auto check = [&](int architecture, std::string_view types, std::int64_t columns) {
    const DeviceTraits device = test::NvidiaGpu(architecture);
    const Problem problem =
        test::Dense(ParseInputTypes(types).value(), "TN", {14336, columns, 4096});
    const Plan plan = select::BestVariant(device, problem, {}).variant.MakePlan(device, problem);
    const testing::AssertionResult assembled = Assembles(plan.launches.front(), architecture);
    EXPECT_TRUE(assembled) << types;
    const std::string_view log = assembled.message();
    EXPECT_TRUE(test::Mentions(log.substr(log.find("Compiling entry")), " 0 bytes spill stores"))
        << types;
  };
  check(90, "q6_k+bfloat16", 4);
  check(90, "q4_k+half", 2048);
  check(90, "e5m2+e4m3", 2048);
  check(89, "e4m3", 2048);
}

// What a vendor's compiler made of a kernel.
struct Usage {
  int registers = 0;
  int spilled_bytes = 0;
  int warps = 0;  ///< That a scheduler's registers hold.
};

class Defaults : public Offline, public testing::WithParamInterface<std::string_view> {
 protected:
  Usage OnAmd(const Launch& launch) const {
    const std::string path = folder_.Path("kernel.s");
    EXPECT_TRUE(Compiles(launch.kernel, {"-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa",
                                         "-mcpu=" + device_.architecture, "-nogpulib", "-O3",
                                         "-include", AMD_BUILTINS, "-S", "-o", path}));
    const std::string text = platform::ReadFile(path, 1 << 26).value_or("");
    const std::string kernel = text.substr(text.find("; Kernel info:"));
    return {NumberAfter(text, ".vgpr_count:"), NumberAfter(kernel, "; ScratchSize:"),
            NumberAfter(kernel, "; Occupancy:")};
  }

  Usage OnNvidia(const Launch& launch) const {
    const testing::AssertionResult assembled = Assembles(launch, device_.ptx_architecture);
    EXPECT_TRUE(assembled);
    const std::string_view log = assembled.message();
    const std::string_view kernel = log.substr(log.find("Compiling entry function"));
    const int registers = NumberAfter(kernel, "Used ");
    return {registers, NumberAfter(kernel, "stack frame, "),
            512 / static_cast<int>(RoundUp(registers, 8))};
  }

  // The number of Intel's registers is fixed, and so is that of its threads.
  Usage OnIntel(const Launch& launch) const {
    platform::WriteFileAtomically(source_, EmitSource(launch.kernel));
    const char* chip = device_.architecture == "xe-lp" ? "tgllp"
                       : device_.architecture == "xe2" ? "bmg"
                                                       : "dg2";
    const testing::AssertionResult built =
        Succeeds({ocloc_, "compile", "-file", source_, "-device", chip, "-out_dir",
                  folder_.Path("out"), "-options", launch.kernel.options + " -w"});
    EXPECT_TRUE(built);
    return {128, 32 * NumberAfter(built.message(), "spilled around "),
            ProfileOf(device_).unit.registers_per_lane / 128};
  }

  std::vector<Problem> Problems() const {
    if (std::getenv("CLGEMM_TEST_CASES") == nullptr) {
      return {test::Dense(DataType::kFloat, "NN", {4096, 4096, 4096}),
              test::Dense(DataType::kHalf, "NT", {4096, 4096, 4096})};
    }
    std::vector<Problem> problems;
    for (const DataType type : kInputTypes) {
      if (NeedsFp64(type) && !device_.has_fp64) continue;
      for (const Shape& shape :
           {Shape{4096, 4096, 4096}, Shape{256, 256, 256}, Shape{4096, 4, 4096}}) {
        for (const char* transposes : {"NN", "NT", "TN", "TT"})
          problems.push_back(test::Dense(type, transposes, shape));
      }
    }
    return problems;
  }

  std::string ocloc_ = platform::GetEnv("CLGEMM_TEST_OCLOC").value_or("");
  DeviceTraits device_ = test::TraitsOf(GetParam());
};

// Prints what the product kernel of each default takes. CLGEMM_TEST_CASES adds every type, shape
// and pair of transposes.
TEST_P(Defaults, NeitherSpillNorRunASingleWarp) {
  const bool is_nvidia = device_.ptx_architecture > 0;
  const bool is_intel = device_.architecture.starts_with("xe");
  if (is_nvidia && (PtxasFor(device_.ptx_architecture).empty() || std::string_view(LIBCLC).empty()))
    GTEST_SKIP() << "ptxas or libclc is not installed";
  if (is_intel && ocloc_.empty()) GTEST_SKIP() << "scripts/platforms.sh defaults fetches ocloc";
  const database::Tunings no_tunings;
  std::unordered_set<KernelSpec, KernelSpecHash> seen;
  for (const Problem& problem : Problems()) {
    const Variant variant = select::BestVariant(device_, problem, no_tunings).variant;
    const Plan plan = variant.MakePlan(device_, problem);
    const Launch& launch = *std::ranges::find_if(plan.launches, [](const Launch& one) {
      return one.kernel.source->entry.starts_with("gemm");
    });
    if (!seen.insert(launch.kernel).second) continue;
    const Usage usage = is_nvidia ? OnNvidia(launch) : is_intel ? OnIntel(launch) : OnAmd(launch);
    fmt::print("{:3} registers, {:4} bytes spilled, {:2} warps: {}\n", usage.registers,
               usage.spilled_bytes, usage.warps, test::Describe(device_, problem, variant));
    EXPECT_EQ(usage.spilled_bytes, 0);
    EXPECT_GT(usage.warps, 1);
  }
}

INSTANTIATE_TEST_SUITE_P(, Defaults,
                         testing::Values("sm_61", "sm_75", "sm_80", "sm_89", "sm_120", "gfx906",
                                         "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100",
                                         "gfx1201", "xe_lp", "xe_hpg", "xe2"),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace clgemm::autogemm
