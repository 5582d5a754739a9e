// A driver that refuses builds, options, binaries, kernels or launches, or that is old and small.
#include <set>

#include "library/platform/files.hpp"
#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

using Refusals = DriverTest;

constexpr const char* kComplaint = "the compiler has a bad day";

void BreakSources(std::string_view containing) {
  TheDriver().SetFaults({.edit_source = [containing](std::string& source) {
    if (Contains(source, containing)) MakeUnbuildable(source, kComplaint);
  }});
}

TEST_F(Refusals, TheReportedExampleSurvivesItsFirstBuildFailing) {
  TheDriver().SetFaults({.edit_source = [first = true](std::string& source) mutable {
    if (std::exchange(first, false)) MakeUnbuildable(source, kComplaint);
  }});
  EXPECT_EQ(ReportedExample(Context(), Queue()), (std::vector<float>{0, -1, 22}));
  EXPECT_TRUE(Mentions(TakeLog(), kComplaint));
}

TEST_F(Refusals, WhenEveryBuildFailsTheErrorHoldsEachLogAndSource) {
  const Staged staged(Queue());
  const std::vector<std::string> ladder = Explain(Queue(), staged.call).ladder;
  BreakSources("gemm_");
  const std::optional<Error> error = staged.TryRun();
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_FALSE(error->output_modified());
  EXPECT_TRUE(staged.IsUntouched());
  for (const std::string& part : {Device().traits.name, Device().traits.driver_version,
                                  std::string(kComplaint), std::string("C is untouched")}) {
    EXPECT_TRUE(Mentions(error->what(), part));
  }
  std::vector<std::string> tried;
  for (const Attempt& attempt : error->attempts()) {
    if (tried.empty() || tried.back() != attempt.variant) tried.push_back(attempt.variant);
    EXPECT_TRUE(Mentions(attempt.build_log, kComplaint));
    EXPECT_TRUE(Mentions(error->what(), attempt.variant));
    EXPECT_TRUE(Mentions(error->what(), attempt.source_path));
    EXPECT_TRUE(
        Mentions(platform::ReadFile(attempt.source_path, 1 << 20).value_or(""), "__kernel"));
  }
  EXPECT_EQ(tried, ladder);
  EXPECT_TRUE(Mentions(MessageOf([&] { ReportedExample(Context(), Queue()); }), kComplaint));
}

TEST_F(Refusals, TheLastRungIsAlwaysTriedAgain) {
  const Staged staged(Queue());
  Refuse(CL_BUILD_PROGRAM_FAILURE, [](const DriverCall& call) {
    return call.IsSourceBuild() && Contains(call.source, "gemm_");
  });
  EXPECT_TRUE(staged.TryRun());
  ReleaseAll();
  EXPECT_EQ(Explain(Queue(), staged.call).variant, "reference");
  Behave();
  EXPECT_EQ(SourcesFor(staged), 1);
}

// As when the driver's own cache lies on a full disk.
TEST_F(Refusals, WhileNothingAtAllBuildsNoKernelIsBlamed) {
  const Staged staged(Queue());
  Refuse(CL_BUILD_PROGRAM_FAILURE, &DriverCall::IsSourceBuild);
  EXPECT_TRUE(Mentions(MessageOf([&] { staged.Run(); }), "not even an empty kernel builds"));
  Behave();
  ReleaseAll();
  TakeLog();
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_EQ(TakeLog(), "");
}

TEST_F(Refusals, ARefusedBuildIsRememberedWithItsLogUntilTheDriverChanges) {
  const Staged staged(Queue());
  BreakSources(kTiledKernel);
  EXPECT_GT(SourcesFor(staged), 1);
  EXPECT_TRUE(Mentions(TakeLog(), kComplaint));
  EXPECT_TRUE(Mentions(Explain(Queue(), staged.call).reason, "CL_BUILD_PROGRAM_FAILURE"));
  EXPECT_EQ(SourcesFor(staged), 0);
  EXPECT_EQ(TakeLog(), "");

  Behave();
  ReleaseAll();  // From here on only the disk knows, as in another process.
  EXPECT_EQ(SourcesFor(staged), 0);
  EXPECT_TRUE(Mentions(TakeLog(), kComplaint));

  TheDriver().SetFaults({.device_info = {{CL_DRIVER_VERSION, TextInfo("999.1")}}});
  ReleaseAll();
  EXPECT_GT(SourcesFor(staged), 0);
  EXPECT_EQ(TakeLog(), "");
}

TEST_F(Refusals, WithoutADiskCacheARefusalIsStillRememberedByTheProcess) {
  const ScopedEnv no_cache("CLGEMM_CACHE_LIMIT", "0");
  BreakSources(kTiledKernel);
  EXPECT_GT(SourcesFor(Staged(Queue())), 1);
  const TestDevice other;
  EXPECT_EQ(SourcesFor(Staged(other.queue.get())), 0);
}

TEST_F(Refusals, AShortageOfMemoryIsNotRemembered) {
  const Staged staged(Queue());
  Refuse(CL_OUT_OF_HOST_MEMORY, [](const DriverCall& call) {
    return call.IsSourceBuild() && Contains(call.source, kTiledKernel);
  });
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "CL_OUT_OF_HOST_MEMORY"));
  Behave();
  EXPECT_GT(SourcesFor(staged), 0);
  EXPECT_EQ(TakeLog(), "");
  EXPECT_TRUE(
      Explain(Queue(), staged.call).variant.starts_with("tiled tile_m=16 tile_n=16 tile_k=4"));
}

TEST_F(Refusals, StrictModeAndANamedVariantNeverStepDown) {
  Staged staged(Queue());
  BreakSources(kTiledKernel);
  SetStrict(true);
  EXPECT_TRUE(Mentions(MessageOf([&] { staged.Run(); }), "strict mode"));
  SetStrict(false);
  staged.options.variant = kSplitVariant;
  const std::optional<Error> error = staged.TryRun();
  ASSERT_TRUE(error);
  EXPECT_EQ(error->attempts().size(), 1U);
  EXPECT_TRUE(Mentions(error->what(), kComplaint));
  EXPECT_TRUE(staged.IsUntouched());

  Behave();  // What is asked for by name is built, whatever is remembered.
  EXPECT_TRUE(staged.RunsRight());
}

// Only NVIDIA's devices are given options, so the device poses as one.
TEST_F(Refusals, RefusedOptionsAreDropped) {
  const Staged staged(Queue());
  Tune(staged.product, std::string(kSplitVariant) + " split_k=0 registers=128");
  for (const cl_int status : {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE}) {
    platform::Remove(CacheFolder());
    ReleaseAll();
    Faults faults = PoseAsNvidia(7);
    faults.refuse = [status](const DriverCall& call) { return call.options.empty() ? 0 : status; };
    TheDriver().SetFaults(faults);
    EXPECT_TRUE(staged.RunsRight());
    EXPECT_TRUE(Mentions(TakeLog(), "options: -cl-nv-maxrregcount=128"));
    const Explanation explanation = Explain(Queue(), staged.call);
    EXPECT_TRUE(Mentions(explanation.variant, "registers=128"));
    EXPECT_TRUE(Mentions(explanation.reason, "without compiler options"));
  }
}

TEST_F(Refusals, ARefusedKernelOrLaunchStepsDown) {
  const Staged staged(Queue());
  for (const bool proves : {true, false}) {
    for (const cl_int status : {CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES}) {
      SetProveKernels(proves);
      ReleaseAll();
      Refuse(status,
             [](const DriverCall& call) { return call.IsLaunch() && call.kernel == kTiledKernel; });
      EXPECT_TRUE(staged.RunsRight());
      EXPECT_TRUE(staged.RunsRight());
      EXPECT_TRUE(Mentions(TakeLog(), "clEnqueueNDRangeKernel"));
    }
  }
  ReleaseAll();
  Refuse(CL_INVALID_KERNEL_DEFINITION, [](const DriverCall& call) {
    return call.function == "clCreateKernel" && call.kernel == kTiledKernel;
  });
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "clCreateKernel"));
}

TEST_F(Refusals, ADriverThatTakesNoBinariesBuildsFromSource) {
  const Staged staged(Queue());
  const int sources = SourcesFor(staged);
  for (const std::string_view step : {"clCreateProgramWithBinary", "clBuildProgram"}) {
    Refuse(CL_INVALID_BINARY,
           [step](const DriverCall& call) { return call.function == step && call.source.empty(); });
    ReleaseAll();
    EXPECT_EQ(SourcesFor(staged), sources);
    const std::string log = TakeLog();
    EXPECT_TRUE(Mentions(log, "cached binary"));
    EXPECT_FALSE(Contains(log, "steps down"));
  }
}

// Some drivers crash on a damaged binary, so none may reach them.
TEST_F(Refusals, ADamagedCacheNeverReachesTheDriver) {
  const Staged staged(Queue());
  SetProveKernels(false);
  const int sources = SourcesFor(staged);
  for (const bool truncate : {true, false}) {
    for (const platform::FileInfo& file : platform::ListFiles(CacheFolder())) {
      const std::string path = platform::JoinPath(CacheFolder(), file.name);
      std::string bytes = platform::ReadFile(path, file.bytes).value();
      bytes[bytes.size() / 2] ^= 1;
      platform::WriteFileAtomically(path, truncate ? bytes.substr(0, bytes.size() / 2) : bytes);
    }
    ReleaseAll();
    EXPECT_EQ(CallsOf("clCreateProgramWithBinary", [&] { EXPECT_EQ(SourcesFor(staged), sources); }),
              0);
  }
}

TEST_F(Refusals, ABinaryIsReadOnlyAfterItsKernelExists) {
  Staged staged(Queue());
  staged.options.variant = "reference";
  std::string order;
  Refuse(CL_SUCCESS, [&](const DriverCall& call) {
    if (call.function == "clCreateKernel" && !call.source.empty()) order += "kernel ";
    if (call.query == CL_PROGRAM_BINARY_SIZES) order += "size ";
    if (call.query == CL_PROGRAM_BINARIES) order += "binary";
    return false;
  });
  EXPECT_TRUE(staged.RunsRight());
  Behave();
  EXPECT_EQ(order, "kernel size binary");
}

TEST_F(Refusals, AnOpenCl11DeviceWithoutDoubles) {
  const Staged deep(Queue(), DeepProduct());
  const Staged doubles(Queue(), UsualProduct(DataType::kDouble));
  const opencl::Queue second = opencl::CreateQueue(Context(), Device().id);
  std::set<std::string> too_new;
  TheDriver().SetFaults(
      {.refuse =
           [&](const DriverCall& call) {
             if (call.function.ends_with("WithWaitList") ||
                 call.function == "clEnqueueFillBuffer" || Contains(call.options, "-cl-std")) {
               too_new.insert(std::string(call.function));
             }
             return CL_SUCCESS;
           },
       .device_info = {{CL_DEVICE_VERSION, TextInfo("OpenCL 1.1")},
                       {CL_DEVICE_OPENCL_C_VERSION, TextInfo("OpenCL C 1.1")},
                       {CL_DEVICE_EXTENSIONS, TextInfo("cl_khr_byte_addressable_store")}},
       .platform_info = {{CL_PLATFORM_VERSION, TextInfo("OpenCL 1.1")}}});
  EXPECT_TRUE(deep.RunsRight());
  // Another queue's want of scratch, and an empty call's event, are what need markers.
  Gemm(second.get(), deep.call);
  cl_event event = nullptr;
  Gemm(second.get(), {}, {.event = &event});
  EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
  clReleaseEvent(event);

  const std::optional<Error> error = doubles.TryRun();
  Behave();
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), kNoDoublePrecision);
  EXPECT_TRUE(Mentions(error->what(), Device().traits.name));
  EXPECT_TRUE(doubles.IsUntouched());
  EXPECT_EQ(too_new, std::set<std::string>{});
}

TEST_F(Refusals, ADeviceWithoutSharedVirtualMemoryTakesNoPointers) {
  constexpr cl_device_info kSvmCapabilities = 0x1053;
  TheDriver().SetFaults({.device_info = {{kSvmCapabilities, ValueInfo(cl_bitfield{0})}}});
  Staged staged(Queue());
  staged.call.a = {.ld = staged.call.a.ld, .svm = {staged.operands.a.bytes().data()}};
  const std::optional<Error> error = staged.TryRun();
  ASSERT_TRUE(error);
  EXPECT_EQ(error->code(), kNoSharedVirtualMemory);
  EXPECT_TRUE(Mentions(error->what(), "shared virtual memory, which " + Device().traits.name));
  EXPECT_TRUE(staged.IsUntouched());
}

TEST_F(Refusals, ATinyGpuWithAnOddNameGetsWhatFitsIt) {
  TheDriver().SetFaults(
      {.device_info = {{CL_DEVICE_NAME, TextInfo("../a \"GPU\" {0} %s\n#error */")},
                       {CL_DEVICE_TYPE, ValueInfo<cl_device_type>(CL_DEVICE_TYPE_GPU)},
                       {CL_DEVICE_MAX_WORK_GROUP_SIZE, ValueInfo<std::size_t>(1)},
                       {CL_DEVICE_LOCAL_MEM_SIZE, ValueInfo<cl_ulong>(0)}}});
  SetStrict(true);
  const Staged staged(Queue());
  EXPECT_TRUE(staged.RunsRight());
  ReleaseAll();
  EXPECT_EQ(SourcesFor(staged), 0);
}

}  // namespace
}  // namespace clgemm::test
