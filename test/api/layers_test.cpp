// What the layers of neural networks ask for, beyond what the random suite shows: batches that
// share a weight, blocks of C, the formula of the epilogue through the C API, and shared virtual
// memory.
#include <cstdint>
#include <memory>
#include <vector>

#include "clgemm/clgemm.h"
#include "library/opencl/info.hpp"
#include "library/platform/system.hpp"
#include "library/runtime/validate/request.hpp"
#include "test/api/staged.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

// So that one kernel serves a whole test.
std::string GeneralFamilyName() { return SharedDevice().IsGpu() ? "general" : "general_cpu"; }

// The items of each operand follow each other, lie side by side in its columns, or leave a gap.
testbed::Product BatchWithSharedInput(testbed::Random& random) {
  testbed::Product product =
      DenseProduct(DataType::kFloat, random.Pick({1U, 5U}), random.Pick({1U, 3U}), 4);
  Call& call = product.call;
  call.transpose_a = random.Pick({Transpose::kNo, Transpose::kYes});
  call.transpose_b = random.Pick({Transpose::kNo, Transpose::kYes});
  call.batch_count = 3;
  call.beta = -2;
  call.d.emplace();
  for (const testbed::Role role : testbed::RolesOf(call)) {
    const testbed::Storage storage = StorageOf(call, role);
    const bool side_by_side = random.Chance(0.35);
    Matrix<void>& matrix = MatrixOf(call, role);
    matrix.ld = storage.line_length * (side_by_side ? 6 : 1) + random.Between(0, 1);
    matrix.stride = (side_by_side ? storage.line_length : matrix.ld * storage.lines) +
                    (random.Chance(0.1) ? 1 : 0);
  }
  (random.Chance(0.5) ? call.a : call.b).stride = 0;
  const auto stride = [&](std::size_t length) { return random.Chance(0.5) ? length : 0; };
  if (random.Chance(0.3)) product.epilogue = {.bias = Bias::kPerRow, .bias_stride = stride(call.m)};
  if (random.Chance(0.3)) product.epilogue.column_scales = Scales{.stride = stride(call.n)};
  return product;
}

TEST(SharedInput, GivesTheSameResultsWhetherOrNotTheBatchIsJoined) {
  testbed::Random random(5);
  int joined = 0;
  constexpr int kRounds = 400;
  for (int round = 0; round < kRounds; ++round) {
    const testbed::Product product = BatchWithSharedInput(random);
    ASSERT_TRUE(GemmIsRight(SharedDevice().queue.get(), product, GeneralFamilyName()));
    const runtime::Request request =
        runtime::MakeRequest(product.ToCall(), product.ToOptions(), MathMode::kFp32);
    joined += request.problem.shape.batch == 1 ? 1 : 0;
  }
  EXPECT_GT(joined, kRounds / 20);
  EXPECT_LT(joined, kRounds / 2);
}

// Row-major experts, some without tokens. One thing about one of them may be out of line.
testbed::Product ListedExperts(testbed::Random& random, bool in_line) {
  testbed::Product product = DenseProduct(DataType::kFloat, 0, 5, 4);
  Call& call = product.call;
  call.layout = Layout::kRowMajor;
  call.a = {.ld = 6, .offset = 1};
  call.b = {.ld = 5, .offset = 2};
  call.c = {.ld = 7, .offset = 3};
  call.d = {.ld = 7};
  call.batch_count = 6;
  product.epilogue = {.bias = Bias::kPerColumn, .bias_stride = 9};
  for (std::size_t row = 2, expert = 0; expert < call.batch_count; ++expert) {
    const std::size_t rows =
        expert == 2 || expert == 3 ? random.Between(2, 4) : random.Between(0, 1);
    product.groups.push_back({rows, 5, 4, row * 6, expert * 21, row * 7, 0, 0, 0, 2, -1});
    row += rows;
  }
  Group& odd = product.groups[2];
  switch (in_line ? 0 : random.Between(1, 7)) {
    case 1:
      --odd.m;
      break;
    case 2:
      --odd.n;
      break;
    case 3:
      --odd.k;
      break;
    case 4:
      odd.lda = 5;
      break;
    case 5:
      odd.beta = 0;
      break;
    case 6:
      odd.b_offset = 70;
      break;
    case 7:
      product.epilogue.bias = Bias::kPerRow;
      break;
    default:
      break;
  }
  return product;
}

TEST(ListedGroups, BecomeCountedOnlyIfTheyShareOutTheRowsOfOneMatrix) {
  testbed::Random random(7);
  for (int round = 0; round < 100; ++round) {
    const bool in_line = round % 2 == 0;
    const testbed::Product product = ListedExperts(random, in_line);
    ASSERT_TRUE(GemmIsRight(SharedDevice().queue.get(), product, "reference"));
    const runtime::Request request =
        runtime::MakeRequest(product.ToCall(), product.ToOptions(), MathMode::kFp32);
    ASSERT_EQ(request.problem.listed, !in_line) << testbed::Describe(product);
  }
}

// The weights have to be decoded, and the workspace holds only some of them at a time.
TEST(Epilogue, FollowsEachBlockOfC) {
  for (const bool weights_in_a : {true, false}) {
    testbed::Product product = DenseProduct(DataType::kFloat, 200, 150, 64);
    Call& call = product.call;
    call.input = weights_in_a ? DataType::kHalf : DataType::kFloat;
    call.b_type = weights_in_a ? DataType::kFloat : DataType::kHalf;
    call.beta = 3;
    call.batch_count = 2;
    call.d.emplace();
    testbed::MakeDense(call);
    call.c = {.ld = 203, .offset = 5, .stride = 31000};
    product.epilogue = {.bias = weights_in_a ? Bias::kPerRow : Bias::kPerColumn,
                        .activation = Activation::kGeluTanh,
                        .bias_stride = 201,
                        .row_scales = Scales{.stride = 202},
                        .column_scales = Scales{.stride = 151}};
    Staged staged(SharedDevice().queue.get(), product);
    const opencl::Buffer workspace = opencl::CreateBuffer(SharedDevice().context.get(), 20000);
    staged.options.workspace = workspace.get();
    staged.options.variant = GeneralFamilyName();
    EXPECT_GE(Explain(staged.queue, staged.call, staged.options).launches, 12U);
    EXPECT_TRUE(staged.RunsRight());
  }
}

// Tiles that store by narrow vectors count every operand from a batch's first vector. The shapes
// have whole tiles and ragged ones, and vectors of one, two and four elements.
TEST(Epilogue, FollowsNarrowVectorsOfC) {
  std::vector<std::string> variants = {"tiled tile_m=64 tile_n=32 tile_k=4 thread_m=8 thread_n=4",
                                       "tiled tile_m=96 tile_n=32 tile_k=4 thread_m=12 thread_n=4"};
  if (SharedDevice().traits.ptx_architecture == 90)
    variants.insert(variants.end(), {"mma", "hopper"});
  for (const std::string& variant : variants) {
    for (const std::size_t m : {201U, 202U, 204U}) {
      if (!SharedDevice().IsGpu() && m != 201 && variant != variants.front()) continue;
      testbed::Product product = DenseProduct(DataType::kHalf, m, 141, 16);
      product.call.beta = 3;
      product.call.d.emplace();
      testbed::MakeDense(product.call);
      product.call.c.ld += 8;
      product.epilogue = {.bias = m == 201 ? Bias::kPerRow : Bias::kPerColumn,
                          .row_scales = Scales{},
                          .column_scales = Scales{}};
      EXPECT_TRUE(GemmIsRight(SharedDevice().queue.get(), product, variant));
    }
  }
}

// Two experts, with every step of the epilogue. Its answer was worked out from the documented
// formula.
class ExpertLayer : public testing::Test {
 protected:
  // `place` puts values where the device can read them, and sets the buffer or the pointer.
  template <typename Place>
  void Describe(const Place& place) {
    call_.input = CLGEMM_INT8;
    call_.layout = CLGEMM_ROW_MAJOR;
    call_.m = 4;
    call_.n = call_.k = call_.batch_count = 2;
    call_.alpha.real = 0.5;
    call_.beta.real = 2;
    call_.a = {nullptr, 2, 1, 0};
    call_.b = {nullptr, 2, 0, 4};
    call_.c = call_.d = {nullptr, 2, 0, 0};
    call_.has_d = call_.has_row_counts = options_.has_row_scales = options_.has_column_scales = 1;
    options_.bias = CLGEMM_BIAS_PER_COLUMN;
    options_.bias_stride = options_.column_scales.stride = 2;
    options_.row_scales.offset = call_.row_counts.offset = 1;
    options_.activation = CLGEMM_RELU;
    options_.variant = "reference";
    place(std::vector<std::int8_t>{99, 1, 2, 3, 4, 5, 6, 7, 8}, call_.a.buffer, call_.a_svm);
    place(std::vector<std::int8_t>{1, 0, 0, 1, 1, -1, 1, 1}, call_.b.buffer, call_.b_svm);
    place(std::vector<float>{1, 2, 3, 4, 5, -60, 7, 8}, call_.c.buffer, call_.c_svm);
    place(std::vector<float>(8, -1), call_.d.buffer, call_.d_svm);
    place(std::vector<std::int32_t>{99, 1, 2}, call_.row_counts.buffer, call_.row_counts.svm);
    place(std::vector<float>{10, 20, 30, 40}, options_.bias_buffer, options_.bias_svm);
    place(std::vector<float>{99, 1, 2, 4, 8}, options_.row_scales.buffer, options_.row_scales.svm);
    place(std::vector<float>{2, 4, 1, 3}, options_.column_scales.buffer,
          options_.column_scales.svm);
  }

  const std::vector<float> answer_ = {13, 28, 43, 51, 62, 0, -1, -1};
  std::vector<float> result_ = std::vector<float>(answer_.size());
  const std::size_t result_bytes_ = result_.size() * sizeof(float);
  cl_context context_ = SharedDevice().context.get();
  cl_command_queue queue_ = SharedDevice().queue.get();
  clgemm_call call_ = clgemm_default_call();
  clgemm_options options_ = clgemm_default_options();
};

TEST_F(ExpertLayer, InBuffers) {
  std::vector<opencl::Buffer> buffers;
  Describe([&](const auto& values, cl_mem& buffer, clgemm_svm& /*svm*/) {
    buffer = buffers
                 .emplace_back(opencl::CreateBuffer(context_, values.size() * sizeof(values[0]),
                                                    values.data()))
                 .get();
  });
  ASSERT_EQ(clgemm_gemm(queue_, &call_, &options_), CLGEMM_SUCCESS) << clgemm_last_error()->message;
  testbed::ReaderOf(queue_, call_.d.buffer)(0, std::as_writable_bytes(std::span(result_)));
  EXPECT_EQ(result_, answer_);
}

template <typename Function>
Function* LoaderFunction(const char* name) {
  return reinterpret_cast<Function*>(platform::FindLoadedSymbol(name));
}

TEST_F(ExpertLayer, InSharedVirtualMemory) {
  constexpr cl_device_info kSvmCapabilities = 0x1053;
  cl_bitfield capabilities = 0;
  opencl::TryInfo(opencl::Info<cl_device_id>(queue_, CL_QUEUE_DEVICE), kSvmCapabilities,
                  capabilities);
  auto* const allocate =
      LoaderFunction<void*(cl_context, cl_bitfield, std::size_t, cl_uint)>("clSVMAlloc");
  auto* const release = LoaderFunction<void(cl_context, void*)>("clSVMFree");
  auto* const copy =
      LoaderFunction<cl_int(cl_command_queue, cl_bool, void*, const void*, std::size_t, cl_uint,
                            const cl_event*, cl_event*)>("clEnqueueSVMMemcpy");
  if (capabilities == 0 || allocate == nullptr) GTEST_SKIP() << "there is no shared virtual memory";

  // The operands lie in one allocation, aligned only as their elements are.
  const std::shared_ptr<void> memory(allocate(context_, CL_MEM_READ_WRITE, 1024, 0),
                                     [&](void* pointer) { release(context_, pointer); });
  std::byte* next = static_cast<std::byte*>(memory.get()) + sizeof(float);
  Describe([&](const auto& values, cl_mem& /*buffer*/, clgemm_svm& svm) {
    svm = {next, values.size() * sizeof(values[0])};
    ASSERT_EQ(copy(queue_, CL_TRUE, next, values.data(), svm.bytes, 0, nullptr, nullptr),
              CL_SUCCESS);
    next += 72;
  });
  --call_.b_svm.bytes;
  EXPECT_EQ(clgemm_gemm(queue_, &call_, &options_), CLGEMM_BUFFER_TOO_SMALL_B);
  call_.b_svm.bytes = 0;
  ASSERT_EQ(clgemm_gemm(queue_, &call_, &options_), CLGEMM_SUCCESS) << clgemm_last_error()->message;
  ASSERT_EQ(copy(queue_, CL_TRUE, result_.data(), call_.d_svm.pointer, result_bytes_, 0, nullptr,
                 nullptr),
            CL_SUCCESS);
  EXPECT_EQ(result_, answer_);
}

}  // namespace
}  // namespace clgemm::test
