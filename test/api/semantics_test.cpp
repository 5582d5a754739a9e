// What a call computes at the edges of BLAS's definition, and the wrong results that users of other
// libraries have reported.
#include <cmath>
#include <limits>
#include <numeric>

#include "library/opencl/events.hpp"
#include "library/opencl/info.hpp"
#include "test/api/staged.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

cl_command_queue SharedQueue() { return SharedDevice().queue.get(); }

template <typename T>
opencl::Buffer Upload(const std::vector<T>& values) {
  return opencl::CreateBuffer(SharedDevice().context.get(), values.size() * sizeof(T),
                              values.data());
}

template <typename T>
std::vector<T> Download(const opencl::Buffer& buffer, std::size_t count) {
  std::vector<T> values(count);
  opencl::Check(clEnqueueReadBuffer(SharedQueue(), buffer.get(), CL_TRUE, 0, count * sizeof(T),
                                    values.data(), 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
  return values;
}

TEST(Semantics, TheReportedExample) {
  EXPECT_EQ(ReportedExample(SharedDevice().context.get(), SharedQueue()),
            (std::vector<float>{0, -1, 22}));
}

TEST(Semantics, BetaZeroNeverReadsC) {
  testbed::Product product = UsualProduct();
  product.call.beta = 0;
  const Staged staged(SharedQueue(), product);
  ASSERT_TRUE(std::isnan(staged.operands.c.Get(0).real()));
  EXPECT_TRUE(staged.RunsRight());
}

TEST(Semantics, AlphaZeroNeverReadsTheInputs) {
  testbed::Product product = UsualProduct();
  product.call.alpha = 0;
  Staged staged(SharedQueue(), product);
  ASSERT_TRUE(std::isnan(staged.operands.a.Get(0).real()));
  EXPECT_TRUE(staged.RunsRight());
  staged.call.a.buffer = staged.call.b.buffer = nullptr;
  EXPECT_TRUE(staged.RunsRight());
  staged.call.alpha = 1e-60;  // Zero, once it is a float.
  EXPECT_TRUE(staged.RunsRight());
}

TEST(Semantics, AlphaZeroNeverReadsTheScales) {
  testbed::Product product = UsualProduct();
  product.call.alpha = 0;
  for (const Activation activation : {Activation::kNone, Activation::kRelu}) {
    product.epilogue.activation = activation;
    Staged staged(SharedQueue(), product);
    staged.options.epilogue.row_scales = staged.options.epilogue.column_scales = Scales{};
    EXPECT_TRUE(staged.RunsRight());
  }
}

TEST(Semantics, KZeroScalesCWhateverAlphaIs) {
  const opencl::Buffer c = Upload<float>({1, 2, 9, 3, 4});
  Gemm(SharedQueue(), Layout::kColumnMajor, Transpose::kNo, Transpose::kYes, 2, 2, 0,
       std::numeric_limits<float>::infinity(), Matrix<float>{}, Matrix<float>{}, 2.0F,
       Matrix<float>{c.get(), 3});
  EXPECT_EQ(Download<float>(c, 5), (std::vector<float>{2, 4, 9, 6, 8}));
}

TEST(Semantics, AnEmptyCallGivesAnEventThatHonoursTheWaitList) {
  for (const Call& call : {Call{.m = 0, .n = 5, .k = 5, .b = {.ld = 5}}, Call{.m = 5, .n = 0},
                           Call{.m = 1, .n = 1, .c = {.ld = 1}, .batch_count = 0}}) {
    Gate gate(SharedDevice().context.get());
    cl_event event = nullptr;
    Gemm(SharedQueue(), call, {.wait_list = {gate.Event()}, .event = &event});
    const opencl::Event owner(event);
    ASSERT_NE(event, nullptr);
    EXPECT_FALSE(opencl::HasEnded(event));
    gate.Open();
    EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
  }
}

TEST(Semantics, AllThreeMatricesInOneBuffer) {
  constexpr std::size_t kSize = 64;
  for (const std::size_t ld : {67, 68}) {
    const std::size_t a = 1;
    const std::size_t b = ld * kSize + 2;
    const std::size_t c = 2 * ld * kSize + 3;
    std::vector<float> memory(3 * ld * kSize + 3);
    for (std::size_t i = 0; i < memory.size(); ++i) memory[i] = static_cast<float>(i * i % 11) - 5;
    const opencl::Buffer buffer = Upload(memory);
    Gemm(SharedQueue(), Layout::kColumnMajor, Transpose::kNo, Transpose::kNo, kSize, kSize, kSize,
         1.0F, Matrix<float>{buffer.get(), ld, a}, Matrix<float>{buffer.get(), ld, b}, 0.0F,
         Matrix<float>{buffer.get(), ld, c});
    for (std::size_t element = 0; element < kSize * kSize; ++element) {
      const std::size_t row = element % kSize;
      const std::size_t column = element / kSize * ld;
      float sum = 0;
      for (std::size_t i = 0; i < kSize; ++i)
        sum += memory[a + row + i * ld] * memory[b + i + column];
      memory[c + row + column] = sum;
    }
    EXPECT_EQ(Download<float>(buffer, memory.size()), memory) << "ld " << ld;
  }
}

TEST(Semantics, HalfIsSummedInFloat) {
  constexpr std::uint16_t kOne = 0x3c00;
  constexpr std::uint16_t k4096 = 0x6c00;
  const opencl::Buffer ones = Upload(std::vector<std::uint16_t>(8 * 4096, kOne));
  const opencl::Buffer c = Upload(std::vector<std::uint16_t>(64));
  Gemm(SharedQueue(), Layout::kColumnMajor, Transpose::kNo, Transpose::kNo, 8, 8, 4096, 1.0F,
       Matrix<Half>{ones.get(), 8}, Matrix<Half>{ones.get(), 4096}, 0.0F, Matrix<Half>{c.get(), 8});
  EXPECT_EQ(Download<std::uint16_t>(c, 64), std::vector<std::uint16_t>(64, k4096));
}

// Only the few elements that matter are ever touched, so the buffer takes little real memory.
TEST(Semantics, IndicesPastTwoToThe31DoNotWrap) {
  constexpr std::size_t kLd = (std::size_t{1} << 30) + 5;
  constexpr std::size_t kBOffset = 2 * kLd + 16;
  constexpr std::size_t kBytes = kBOffset + 6;
  if (SharedDevice().traits.max_allocation_bytes < static_cast<std::int64_t>(kBytes)) {
    GTEST_SKIP() << "the device allocates no buffer of more than 2 GiB";
  }
  const opencl::Buffer inputs = opencl::CreateBuffer(SharedDevice().context.get(), kBytes);
  const auto write = [&](std::size_t offset, const std::vector<std::int8_t>& values) {
    opencl::Check(clEnqueueWriteBuffer(SharedQueue(), inputs.get(), CL_TRUE, offset, values.size(),
                                       values.data(), 0, nullptr, nullptr),
                  "clEnqueueWriteBuffer");
  };
  write(0, {1, 2});
  write(kLd, {3, 4});
  write(2 * kLd, {5, 6});
  write(kBOffset, {1, 10, 100, -1, 0, 1});
  const opencl::Buffer c = Upload(std::vector<std::int32_t>(4));
  Gemm(SharedQueue(), Layout::kColumnMajor, Transpose::kNo, Transpose::kNo, 2, 2, 3, 1,
       Matrix<std::int8_t>{inputs.get(), kLd}, Matrix<std::int8_t>{inputs.get(), 3, kBOffset}, 0,
       Matrix<std::int32_t>{c.get(), 2});
  EXPECT_EQ(Download<std::int32_t>(c, 4), (std::vector<std::int32_t>{531, 642, 4, 4}));
}

TEST(Semantics, OffsetsMayChangeFromCallToCall) {
  for (std::size_t call = 0; call < 60; ++call) {
    testbed::Product product = UsualProduct();
    product.call.a.offset = call % 20 * 16;
    product.call.c.offset = call % 3 * 32;
    EXPECT_TRUE(GemmIsRight(SharedQueue(), product));
  }
}

TEST(Semantics, HostMemoryNeedsOnlyItsElementsAlignment) {
  testbed::Product product = DenseProduct(DataType::kFloat, 64, 48, 32);
  Staged staged(SharedQueue(), product);
  const std::span<const std::byte> a = staged.operands.a.bytes();
  std::vector<float> memory(a.size() / sizeof(float) + 1);
  std::ranges::copy(a, reinterpret_cast<std::byte*>(&memory[1]));
  const opencl::Buffer buffer(clCreateBuffer(SharedDevice().context.get(), CL_MEM_USE_HOST_PTR,
                                             a.size(), &memory[1], nullptr));
  staged.call.a.buffer = buffer.get();
  EXPECT_TRUE(staged.RunsRight());
}

TEST(Semantics, AListMayWriteTheTilesOfOneMatrix) {
  const opencl::Buffer a = Upload<float>({1, 2});
  const opencl::Buffer b = Upload<float>({1, 10, 100, 1000});
  const opencl::Buffer c = Upload(std::vector<float>(8, 1));
  // Row-major, so the items' offsets of A and B change places too.
  GemmBatched(SharedQueue(), Layout::kRowMajor, Transpose::kNo, Transpose::kNo, 2, 2, 1,
              Matrix<float>{a.get(), 1}, Matrix<float>{b.get(), 2}, Matrix<float>{c.get(), 4},
              {{.alpha = 2, .beta = 5, .b_offset = 2, .c_offset = 2}, {.alpha = 1, .beta = 0}});
  EXPECT_EQ(Download<float>(c, 8), (std::vector<float>{1, 10, 205, 2005, 2, 20, 405, 4005}));
}

}  // namespace
}  // namespace clgemm::test
