// The C API: that every field arrives, that errors do, and that its structs can grow.
#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "clgemm/clgemm.h"
#include "clgemm/clgemm.hpp"
#include "test/compat/staged_product.hpp"

namespace clgemm::test {
namespace {

cl_command_queue Queue() { return SharedDevice().queue.get(); }

clgemm_scalar ToC(AnyScalar scalar) { return {scalar.real(), scalar.imag()}; }
clgemm_matrix ToC(const Matrix<void>& m) { return {m.buffer, m.ld, m.offset, m.stride}; }

clgemm_call ToC(const Call& from) {
  clgemm_call call = clgemm_default_call();
  call.layout = CLGEMM_ROW_MAJOR;
  call.transpose_a = CLGEMM_TRANSPOSE;
  call.m = from.m;
  call.n = from.n;
  call.k = from.k;
  call.alpha = ToC(from.alpha);
  call.beta = ToC(from.beta);
  call.a = ToC(from.a);
  call.b = ToC(from.b);
  call.c = ToC(from.c);
  call.batch_count = from.batch_count;
  return call;
}

bool MessageHas(const std::string& part) {
  return std::string(clgemm_last_error()->message).find(part) != std::string::npos;
}

template <typename Function, typename ToScalar>
void ExpectTypedGemmIsRight(DataType type, Function function, ToScalar to_scalar) {
  if (!SharedDevice().Supports(type)) return;
  const StagedProduct staged(UnevenProduct(type));
  const clgemm_call call = ToC(staged.call());
  ASSERT_EQ(function(Queue(), CLGEMM_ROW_MAJOR, CLGEMM_CONJUGATE_TRANSPOSE, CLGEMM_NO_TRANSPOSE,
                     call.m, call.n, call.k, to_scalar(call.alpha), call.a, call.b,
                     to_scalar(call.beta), call.c, nullptr),
            CLGEMM_SUCCESS)
      << clgemm_last_error()->message;
  EXPECT_TRUE(staged.IsRight());
}

TEST(CApi, MultipliesBlasTypes) {
  const auto whole = [](clgemm_scalar scalar) { return scalar; };
  ExpectTypedGemmIsRight(DataType::kFloat, clgemm_sgemm,
                         [](clgemm_scalar scalar) { return static_cast<float>(scalar.real); });
  ExpectTypedGemmIsRight(DataType::kDouble, clgemm_dgemm,
                         [](clgemm_scalar scalar) { return scalar.real; });
  ExpectTypedGemmIsRight(DataType::kComplexFloat, clgemm_cgemm, whole);
  ExpectTypedGemmIsRight(DataType::kComplexDouble, clgemm_zgemm, whole);
}

TEST(CApi, TakesMixedTypesStridedBatchesAndEpilogues) {
  testbed::Product product = UnevenProduct(DataType::kHalf, 3);
  product.call.output = DataType::kFloat;
  product.epilogue = {Bias::kPerRow, nullptr, 5, Activation::kSilu};
  const StagedProduct staged(product);
  clgemm_call call = ToC(staged.call());
  call.input = CLGEMM_HALF;
  clgemm_options options = clgemm_default_options();
  options.bias = CLGEMM_BIAS_PER_ROW;
  options.bias_buffer = staged.options().epilogue.bias_buffer;
  options.bias_offset = 5;
  options.activation = CLGEMM_SILU;
  ASSERT_EQ(clgemm_gemm(Queue(), &call, &options), CLGEMM_SUCCESS) << clgemm_last_error()->message;
  EXPECT_TRUE(staged.IsRight());
}

TEST(CApi, TakesListedBatches) {
  const testbed::Product product = UnevenList(DataType::kFloat);
  const StagedProduct staged(product);
  std::vector<clgemm_batch_item> items;
  for (const auto& item : product.items) {
    items.push_back({ToC(item.alpha), ToC(item.beta), item.a_offset, item.b_offset, item.c_offset});
  }
  clgemm_call call = ToC(staged.call());
  call.items = items.data();
  ASSERT_EQ(clgemm_gemm(Queue(), &call, nullptr), CLGEMM_SUCCESS) << clgemm_last_error()->message;
  EXPECT_TRUE(staged.IsRight());
}

class CApiCall : public testing::Test {
 protected:
  clgemm_status Gemm() { return clgemm_gemm(Queue(), &call_, &options_); }

  const StagedProduct staged_{UnevenProduct(DataType::kFloat)};
  clgemm_call call_ = ToC(staged_.call());
  clgemm_options options_ = clgemm_default_options();
};

TEST_F(CApiCall, WaitsForItsListAndGivesAnEvent) {
  const Gate gate;
  cl_event before = gate.event();
  cl_event done = nullptr;
  options_.wait_count = 1;
  options_.wait_list = &before;
  options_.event = &done;
  ASSERT_EQ(Gemm(), CLGEMM_SUCCESS);
  const opencl::Event owner(done);
  EXPECT_FALSE(IsComplete(done));
  gate.Open();
  EXPECT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
  EXPECT_TRUE(staged_.IsRight());
}

TEST_F(CApiCall, ExplainsAsTheCppApiDoes) {
  const Explanation expected = Explain(Queue(), staged_.call(), {.variant = "default"});
  options_.variant = "default";
  const clgemm_explanation* got = nullptr;
  ASSERT_EQ(clgemm_explain(Queue(), &call_, &options_, &got), CLGEMM_SUCCESS);
  EXPECT_EQ(got->variant, expected.variant);
  EXPECT_EQ(got->reason, expected.reason);
  EXPECT_EQ(std::vector<std::string>(got->ladder, got->ladder + got->ladder_length),
            expected.ladder);
  EXPECT_EQ(got->launches, expected.launches);
  EXPECT_EQ(got->workspace_bytes, expected.workspace_bytes);
  clgemm_release_explanation(got);
  clgemm_release_explanation(nullptr);
  EXPECT_STREQ(clgemm_version(), Version());
}

TEST_F(CApiCall, SizesAndTakesAWorkspace) {
  const Call large = CallThatWantsScratch();
  options_.variant = "default";
  const clgemm_call query = ToC(large);
  size_t bytes = 1;
  ASSERT_EQ(clgemm_workspace_size(Queue(), &query, &options_, &bytes), CLGEMM_SUCCESS);
  EXPECT_EQ(bytes, WorkspaceSize(Queue(), large, {.variant = "default"}));

  const TestDevice other;
  const opencl::Buffer foreign = opencl::CreateBuffer(other.context.get(), 1024);
  options_.workspace = foreign.get();
  EXPECT_EQ(Gemm(), CLGEMM_INVALID_WORKSPACE);
}

TEST_F(CApiCall, PreparesSoThatGemmBuildsNothing) {
  int builds = 0;
  const auto count = [](clgemm_log_level level, const char* /*message*/, void* total) {
    *static_cast<int*>(total) += level == CLGEMM_LOG_INFO ? 1 : 0;
  };
  ASSERT_EQ(clgemm_release_context(SharedDevice().context.get()), CLGEMM_SUCCESS);
  ASSERT_EQ(clgemm_set_log_callback(count, &builds), CLGEMM_SUCCESS);
  EXPECT_EQ(clgemm_prepare(Queue(), &call_, nullptr), CLGEMM_SUCCESS);
  EXPECT_GT(builds, 0);
  EXPECT_TRUE(staged_.IsUntouched());
  builds = 0;
  EXPECT_EQ(Gemm(), CLGEMM_SUCCESS);
  EXPECT_EQ(clgemm_set_log_callback(nullptr, nullptr), CLGEMM_SUCCESS);
  EXPECT_EQ(clgemm_release_all(), CLGEMM_SUCCESS);
  EXPECT_EQ(clgemm_prepare(Queue(), &call_, nullptr), CLGEMM_SUCCESS);
  EXPECT_EQ(builds, 0);
}

TEST_F(CApiCall, KeepsEachThreadsLastError) {
  call_.a.ld = 18;
  ASSERT_EQ(Gemm(), CLGEMM_INVALID_LEADING_DIMENSION_A);
  std::thread([] {
    EXPECT_EQ(clgemm_last_error()->status, CLGEMM_SUCCESS);
    EXPECT_EQ(clgemm_gemm(Queue(), nullptr, nullptr), CLGEMM_INVALID_ARGUMENT);
    EXPECT_TRUE(MessageHas("call is null"));
  }).join();
  EXPECT_EQ(clgemm_last_error()->status, CLGEMM_INVALID_LEADING_DIMENSION_A);
  EXPECT_EQ(clgemm_last_error()->output_modified, 0);
  EXPECT_TRUE(MessageHas("18") && MessageHas("19")) << clgemm_last_error()->message;
  EXPECT_TRUE(staged_.IsUntouched());
}

TEST_F(CApiCall, ReportsErrorsWhileAThreadEnds) {
  static std::atomic<int> reported;
  reported = 0;
  struct FailsLast {
    ~FailsLast() {
      const clgemm_status earlier = clgemm_last_error()->status;
      EXPECT_TRUE(earlier == CLGEMM_SUCCESS || earlier == CLGEMM_INVALID_ARGUMENT) << earlier;
      clgemm_gemm(Queue(), nullptr, nullptr);
      if (MessageHas("call is null")) ++reported;
    }
  };
  constexpr int kThreads = 50;
  for (int thread = 0; thread < kThreads; ++thread) {
    std::thread([] {
      thread_local const FailsLast outlives_the_error;
      EXPECT_EQ(clgemm_last_error()->status, CLGEMM_SUCCESS);
      EXPECT_EQ(clgemm_gemm(Queue(), nullptr, nullptr), CLGEMM_INVALID_ARGUMENT);
    }).join();
  }
  EXPECT_EQ(reported, kThreads);
}

TEST_F(CApiCall, RefusesEnumeratorsOutOfRange) {
  for (int* field :
       {&call_.input, &call_.output, &call_.layout, &call_.transpose_a, &call_.transpose_b,
        &options_.math_mode, &options_.bias, &options_.activation}) {
    for (const int bad : {-1, 256}) {
      const int good = std::exchange(*field, bad);
      const clgemm_status status = Gemm();
      EXPECT_TRUE(status == CLGEMM_INVALID_ARGUMENT || status == CLGEMM_INVALID_EPILOGUE) << status;
      *field = good;
    }
  }
  EXPECT_TRUE(staged_.IsUntouched());
}

TEST_F(CApiCall, RefusesNullPointers) {
  EXPECT_EQ(clgemm_gemm(nullptr, &call_, nullptr), CL_INVALID_COMMAND_QUEUE);
  EXPECT_EQ(clgemm_workspace_size(Queue(), &call_, nullptr, nullptr), CLGEMM_INVALID_ARGUMENT);
  EXPECT_EQ(clgemm_explain(Queue(), &call_, nullptr, nullptr), CLGEMM_INVALID_ARGUMENT);
  options_.wait_count = 2;
  EXPECT_EQ(Gemm(), CL_INVALID_EVENT_WAIT_LIST);
}

TEST_F(CApiCall, TakesANewerHeadersStructUnlessItUsesANewField) {
  struct {
    clgemm_options known = clgemm_default_options();
    size_t added_later = 1;
  } newer;
  newer.known.struct_size = sizeof newer;
  EXPECT_EQ(clgemm_gemm(Queue(), &call_, &newer.known), CLGEMM_INVALID_ARGUMENT);
  EXPECT_TRUE(MessageHas("newer library"));
  newer.added_later = 0;
  EXPECT_EQ(clgemm_gemm(Queue(), &call_, &newer.known), CLGEMM_SUCCESS);
  EXPECT_TRUE(staged_.IsRight());
}

TEST_F(CApiCall, RefusesAnUninitialisedStruct) {
  for (const size_t size : {size_t{0}, ~size_t{0}}) {
    options_.struct_size = size;
    EXPECT_EQ(Gemm(), CLGEMM_INVALID_ARGUMENT);
    EXPECT_TRUE(MessageHas("clgemm_default_options()"));
  }
}

TEST(CApi, KeepsTheLayoutOfTheFirstRelease) {
  if (sizeof(void*) != 8) GTEST_SKIP() << "these are the offsets on 64-bit systems";
  EXPECT_EQ(offsetof(clgemm_call, items), 192U);
  EXPECT_EQ(offsetof(clgemm_options, variant), 72U);
  EXPECT_EQ(sizeof(clgemm_batch_item), 56U);
}

TEST(CApi, HasTextForEveryStatus) {
  EXPECT_STREQ(clgemm_status_text(CLGEMM_SUCCESS), "success");
  EXPECT_STREQ(clgemm_status_text(CLGEMM_BUFFER_TOO_SMALL_B), "B's buffer is too small");
  EXPECT_STREQ(clgemm_status_text(-11), "CL_BUILD_PROGRAM_FAILURE");
  EXPECT_STREQ(clgemm_status_text(12345), "unknown status");
}

}  // namespace
}  // namespace clgemm::test
