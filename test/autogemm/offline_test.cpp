// Passes sampled kernels through compilers for devices that are not here. CLGEMM_TEST_CASES is the
// number of plans for each family and target.
#include <gtest/gtest.h>

#include <cstdlib>

#include "autogemm/emit/source.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/scoped.hpp"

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
  if (child.Wait(kPatience) == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << command[0] << " failed:\n" << output;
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

  testing::AssertionResult Assembles(const Launch& launch, int architecture) const {
    const KernelSpec& kernel = launch.kernel;
    std::string target = "sm_" + std::to_string(architecture);
    const std::string ptx = folder_.Path("kernel.ptx");
    testing::AssertionResult compiled = Compiles(
        kernel, {"-cl-std=CL1.2", "-target", "nvptx64-unknown-nvidiacl", "-march=" + target, "-O2",
                 "-Xclang", "-target-feature", "-Xclang", "+ptx83", "-Xclang",
                 "-mlink-builtin-bitcode", "-Xclang", LIBCLC, "-S", "-o", ptx});
    if (!compiled) return compiled;
    std::string text = *platform::ReadFile(ptx, 1 << 26);
    if (kernel.source->edit_binary != nullptr) {
      text = kernel.source->edit_binary(text);
      target += 'a';
      // As NVIDIA's compiler does. Without it, ptxas knows no limit on registers.
      text.insert(text.find('{', text.find(".entry")),
                  ".reqntid " + std::to_string(launch.group_size) + '\n');
    } else if (const std::size_t array = text.find("memory["); array != std::string::npos) {
      // ptxas holds static arrays to CUDA's 48 KiB, which the OpenCL driver does not.
      text.replace(array, text.find(']', array) - array, "memory[49152");
    }
    platform::WriteFileAtomically(ptx, text);
    return Succeeds({PTXAS, "-arch=" + target, ptx, "-o", folder_.Path("kernel.cubin")});
  }

  // Calls `check` on each launch of `count` plans of each family from the tier `lowest` up.
  template <typename Check>
  void ForKernels(const DeviceTraits& device, Tier lowest, int count, Check check) {
    if (const char* cases = std::getenv("CLGEMM_TEST_CASES")) count = std::stoi(cases);
    int kernels = 0;
    for (const Family* family : Families()) {
      if (family->GetTier() < lowest) continue;
      for (int found = 0, attempt = 0; found < count && attempt < 20 * count; ++attempt) {
        const Problem problem = sampler_.Problem(device);
        const std::optional<Variant> variant = sampler_.Variant(*family, device, problem);
        if (!variant) continue;
        ++found;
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
  for (const DeviceTraits& device : {test::AmdGpu(), test::SmallGpu(), test::Cpu(16)}) {
    ForKernels(device, Tier::kReference, 6, [&](const Launch& launch) {
      return Compiles(launch.kernel,
                      {"-cl-std=CL1.1", "-target", "spir64", "-fsyntax-only", "-Werror"});
    });
  }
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

TEST_F(Offline, TensorCoreKernelsAssemble) {
  if (std::string_view(PTXAS).empty() || std::string_view(LIBCLC).empty()) {
    GTEST_SKIP() << "ptxas or libclc is not installed";
  }
  for (const int architecture : {80, 89, 90}) {
    ForKernels(test::NvidiaGpu(architecture), Tier::kVendorInstructions, architecture == 90 ? 4 : 2,
               [&](const Launch& launch) { return Assembles(launch, architecture); });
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

}  // namespace
}  // namespace clgemm::autogemm
