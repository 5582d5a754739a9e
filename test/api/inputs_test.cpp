// Blocks of weights and FP8: what is refused, and the values that random operands never have.
#include "test/api/staged.hpp"
#include "test/support/device.hpp"
#include "test/support/text.hpp"

namespace clgemm::test {
namespace {

testbed::Product WeightsTimesFloats(DataType weights, std::size_t m, std::size_t n, std::size_t k) {
  testbed::Product product = DenseProduct(DataType::kFloat, m, n, k);
  testbed::SetInputTypes(product.call, {weights, DataType::kFloat});
  product.call.transpose_a = Transpose::kYes;
  testbed::MakeDense(product.call);
  return product;
}

TEST(BlocksOfWeights, AreRefusedByTheNameOfTheirFault) {
  Staged staged(SharedDevice().queue.get(), WeightsTimesFloats(DataType::kQ4_K, 5, 2, 512));
  Call& call = staged.call;
  const auto expect_refusal = [&](int code, const char* text) {
    const std::optional<Error> error = staged.TryRun();
    ASSERT_TRUE(error) << text;
    EXPECT_EQ(error->code(), code) << text;
    EXPECT_TRUE(Mentions(error->what(), text));
    EXPECT_TRUE(staged.IsUntouched());
    call = staged.buffers.CallFor(staged.product);
  };
  call.k = 288;
  expect_refusal(kInvalidDimension,
                 "k is 288, which is no multiple of the 256 weights in a block of q4_k");
  call.transpose_a = Transpose::kNo;
  expect_refusal(kInvalidArgument, "in a column-major call A must be transposed");
  call.layout = Layout::kRowMajor;
  expect_refusal(kInvalidArgument, "in a row-major call A must not be transposed");
  call.a.ld = 286;
  expect_refusal(kInvalidLeadingDimensionA,
                 "lda is 286, but counts bytes, and 512 weights of q4_k take 288");
  call.a.ld = 289;
  expect_refusal(kInvalidLeadingDimensionA, "is 289 bytes, but blocks of q4_k start at even ones");
  call.a.offset = 1;
  expect_refusal(kInvalidMatrixA, "the offset of A is 1 bytes");
  call.a.offset = 2;
  expect_refusal(kBufferTooSmallA, "holds 1440 bytes, but the call's blocks of q4_k end at 1442");
  call.b_type = DataType::kQ8_0;
  expect_refusal(kInvalidArgument, "A of type q4_k and B of type q8_0 cannot give C of type float");
  call.output = DataType::kHalf;
  expect_refusal(kInvalidArgument, "cannot give C of type half");

  const Group group{.m = 5, .n = 2, .k = 288};
  call.groups = &group;
  expect_refusal(kInvalidDimension, "288, which is no multiple of the 256 weights");
}

// Most scales of a real Q6_K tensor are subnormal halves, and it starts anywhere in its file.
TEST(BlocksOfWeights, MayHaveTinyScalesAndStartAtAnyEvenByte) {
  testbed::Product product = WeightsTimesFloats(DataType::kQ6_K, 9, 1, 256);
  product.call.a.offset = 1234;
  testbed::Operands operands =
      testbed::RandomOperands(product, 1, testbed::Distribution::kNormal, 0);
  for (std::size_t row = 0; row < product.call.m; ++row) {
    MakeBlock(autogemm::kQ6KBlocks, row, 0.01, false, &operands.a.bytes()[1234 + 210 * row]);
  }
  EXPECT_TRUE(GemmIsRight(SharedDevice().queue.get(), product, operands));
}

TEST(FewWeights, GetAFastKernelInAListThoughItCannotDecodeIntoScratch) {
  Call call = WeightsTimesFloats(DataType::kHalf, 40, 300, 128).call;
  const BatchItem<AnyScalar> item;
  call.items = &item;
  EXPECT_NE(Explain(SharedDevice().queue.get(), call, {.variant = "default"}).variant, "reference");
}

TEST(AnInputInBraces, HasTheOthersType) {
  using enum Transpose;
  const Matrix<Half> typed;
  for (const Call& call :
       {MakeCall(Layout::kRowMajor, kNo, kNo, 1, 1, 1, 1.0F, {nullptr, 1}, typed, 0.0F, typed),
        MakeCall(Layout::kRowMajor, kNo, kNo, 1, 1, 1, 1.0F, typed, {nullptr, 1}, 0.0F, typed)}) {
    EXPECT_EQ(call.input, DataType::kHalf);
    EXPECT_FALSE(call.b_type);
  }
}

TEST(AnInputThatConvertsToAMatrix, HasTheTypeThatIsNamed) {
  using enum Transpose;
  struct Tensor {
    // NOLINTNEXTLINE(google-explicit-constructor): that is what is tested.
    operator Matrix<Half>() const { return {nullptr, 7}; }
  };
  const Tensor x;
  const Call call = MakeCall<Half, Half>(Layout::kRowMajor, kNo, kNo, 1, 1, 1, 1.0F, x, x, 0.0F, x);
  EXPECT_EQ(call.input, DataType::kHalf);
  EXPECT_FALSE(call.b_type);
  EXPECT_EQ(call.b.ld, 7U);

  cl_command_queue queue = SharedDevice().queue.get();
  Gemm<Half, Half>(queue, Layout::kRowMajor, kNo, kNo, 0, 1, 1, 1.0F, x, x, 0.0F, x);
  GemmStridedBatched<Half, Half>(queue, Layout::kRowMajor, kNo, kNo, 1, 1, 1, 1, x, x, 0, x, 0);
  GemmBatched<Half, Half>(queue, Layout::kRowMajor, kNo, kNo, 1, 1, 1, x, x, x, {});
}

TEST(Float8Weights, KeepEachOfTheirValues) {
  for (const DataType type : {DataType::kFloat8E4M3, DataType::kFloat8E5M2}) {
    // One value in each row, read as part of a vector or by itself.
    const testbed::Product product = WeightsTimesFloats(type, 512, 1, 17);
    testbed::Operands operands = testbed::RandomOperands(product, 1);
    std::ranges::fill(operands.a.bytes(), std::byte{0});
    for (std::size_t row = 0; row < product.call.m; ++row) {
      operands.a.bytes()[17 * row + row / 256 * 16] = static_cast<std::byte>(row);
    }
    EXPECT_TRUE(GemmIsRight(SharedDevice().queue.get(), product, operands));
  }
}

}  // namespace
}  // namespace clgemm::test
