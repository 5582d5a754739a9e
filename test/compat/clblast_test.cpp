// libclblast-gemm through CLBlast's own headers, and without its library. CLBlast's test programs
// cover the C++ functions; this covers the C ones, half and the status codes.
#include <clblast.h>
#include <clblast_c.h>
#include <gtest/gtest.h>

#include <optional>
#include <tuple>
#include <vector>

#include "clgemm/clgemm.h"
#include "test/compat/staged_product.hpp"
#include "test/routines/trial.hpp"
#include "test/support/scoped.hpp"

namespace clgemm::test {
namespace {

template <typename Scalar>
Scalar Encoded(DataType type, AnyScalar value) {
  Scalar scalar{};
  autogemm::Encode(type, value, reinterpret_cast<std::byte*>(&scalar));
  return scalar;
}

// Calls one of the C functions with what all of them start with.
template <typename Function, typename... Rest>
int Invoke(Function function, const Call& call, Rest... rest) {
  return function(CLBlastLayoutRowMajor, CLBlastTransposeConjugate, CLBlastTransposeNo, call.m,
                  call.n, call.k, rest...);
}

template <typename Scalar, typename Function, typename... Rest>
int Gemm(Function function, const Call& call, Rest... rest) {
  return Invoke(function, call, Encoded<Scalar>(call.input, call.alpha), call.a.buffer,
                call.a.offset, call.a.ld, call.b.buffer, call.b.offset, call.b.ld,
                Encoded<Scalar>(call.input, call.beta), call.c.buffer, call.c.offset, call.c.ld,
                rest...);
}

template <typename Scalar, typename Function>
int GemmStrided(Function function, const Call& call, cl_command_queue* queue) {
  return Invoke(function, call, Encoded<Scalar>(call.input, call.alpha), call.a.buffer,
                call.a.offset, call.a.ld, call.a.stride, call.b.buffer, call.b.offset, call.b.ld,
                call.b.stride, Encoded<Scalar>(call.input, call.beta), call.c.buffer, call.c.offset,
                call.c.ld, call.c.stride, call.batch_count, queue, nullptr);
}

template <typename Scalar, typename Function>
int GemmListed(Function function, const Call& call, cl_command_queue* queue) {
  const auto& [first, second] = std::tie(call.items[0], call.items[1]);
  const auto encoded = [&](AnyScalar value) { return Encoded<Scalar>(call.input, value); };
  const Scalar alphas[] = {encoded(first.alpha), encoded(second.alpha)};
  const Scalar betas[] = {encoded(first.beta), encoded(second.beta)};
  const size_t a_offsets[] = {first.a_offset, second.a_offset};
  const size_t b_offsets[] = {first.b_offset, second.b_offset};
  const size_t c_offsets[] = {first.c_offset, second.c_offset};
  return Invoke(function, call, alphas, call.a.buffer, a_offsets, call.a.ld, call.b.buffer,
                b_offsets, call.b.ld, betas, call.c.buffer, c_offsets, call.c.ld, call.batch_count,
                queue, nullptr);
}

template <typename Function>
size_t TempBufferSize(Function function, const Call& call, cl_command_queue* queue) {
  size_t bytes = 1;
  EXPECT_EQ(Invoke(function, call, call.a.offset, call.a.ld, call.b.offset, call.b.ld,
                   call.c.offset, call.c.ld, queue, &bytes),
            0);
  return bytes;
}

template <typename Scalar>
void ExpectAllRight(DataType type, auto gemm, auto with_temp, auto temp_size, auto batched,
                    auto strided) {
  if (!SharedDevice().Supports(type)) return;
  cl_command_queue queue = SharedDevice().queue.get();
  const StagedProduct single(UnevenProduct(type));
  EXPECT_EQ(Gemm<Scalar>(gemm, single.call(), &queue, nullptr), 0);
  EXPECT_TRUE(single.IsRight());

  single.Reset();
  const opencl::Buffer temp = opencl::CreateBuffer(
      SharedDevice().context.get(), TempBufferSize(temp_size, single.call(), &queue) + 1);
  cl_event done = nullptr;
  EXPECT_EQ(Gemm<Scalar>(with_temp, single.call(), &queue, &done, temp.get()), 0);
  const opencl::Event owner(done);
  EXPECT_EQ(clWaitForEvents(1, &done), CL_SUCCESS);
  EXPECT_TRUE(single.IsRight());

  const StagedProduct list(UnevenList(type));
  EXPECT_EQ(GemmListed<Scalar>(batched, list.call(), &queue), 0);
  EXPECT_TRUE(list.IsRight());

  const StagedProduct batch(UnevenProduct(type, 3));
  EXPECT_EQ(GemmStrided<Scalar>(strided, batch.call(), &queue), 0);
  EXPECT_TRUE(batch.IsRight());
}

#define FUNCTIONS(X)                                                                \
  CLBlast##X##gemm, CLBlast##X##gemmWithTempBuffer, CLBlast##X##GemmTempBufferSize, \
      CLBlast##X##gemmBatched, CLBlast##X##gemmStridedBatched

TEST(Clblast, EveryCFunctionIsRight) {
  ExpectAllRight<float>(DataType::kFloat, FUNCTIONS(S));
  ExpectAllRight<double>(DataType::kDouble, FUNCTIONS(D));
  ExpectAllRight<cl_float2>(DataType::kComplexFloat, FUNCTIONS(C));
  ExpectAllRight<cl_double2>(DataType::kComplexDouble, FUNCTIONS(Z));
  ExpectAllRight<cl_half>(DataType::kHalf, FUNCTIONS(H));
}

TEST(Clblast, DecodesSubnormalHalfScalars) {
  testbed::Product product = UnevenProduct(DataType::kHalf);
  product.call.alpha = 0x3p-16;
  product.call.beta = 0;
  const StagedProduct staged(product);
  cl_command_queue queue = SharedDevice().queue.get();
  EXPECT_EQ(Gemm<cl_half>(CLBlastHgemm, staged.call(), &queue, nullptr), 0);
  EXPECT_TRUE(staged.IsRight());
}

TEST(Clblast, RefusesWithItsOwnCodes) {
  const StagedProduct staged(UnevenProduct(DataType::kFloat));
  cl_command_queue queue = SharedDevice().queue.get();
  const auto status_after = [&](auto change) {
    Call call = staged.call();
    change(call);
    return GemmStrided<float>(CLBlastSgemmStridedBatched, call, &queue);
  };
  EXPECT_EQ(status_after([](Call& call) { call.m = 0; }), CLBlastInvalidDimension);
  EXPECT_EQ(status_after([](Call& call) { call.n = 0; }), CLBlastInvalidDimension);
  EXPECT_EQ(status_after([](Call& call) { call.k = 0; }), CLBlastInvalidDimension);
  EXPECT_EQ(status_after([](Call& call) { call.batch_count = 0; }), CLBlastInvalidBatchCount);
  EXPECT_EQ(status_after([](Call& call) { call.a.buffer = nullptr; }), CLBlastInvalidMatrixA);
  EXPECT_EQ(status_after([](Call& call) { call.b.ld = 5; }), CLBlastInvalidLeadDimB);
  EXPECT_EQ(status_after([](Call& call) { call.c.offset = 999; }), CLBlastInsufficientMemoryC);
  EXPECT_EQ(Gemm<float>(CLBlastSgemm, staged.call(), nullptr, nullptr), CLBlastInvalidCommandQueue);

  const Call call = staged.call();
  EXPECT_EQ(clblast::Gemm(static_cast<clblast::Layout>(0), clblast::Transpose::kNo,
                          clblast::Transpose::kNo, 1, 1, 1, 1.0F, call.a.buffer, 0, 1,
                          call.b.buffer, 0, 1, 0.0F, call.c.buffer, 0, 1, &queue),
            clblast::StatusCode::kInvalidValue);
  EXPECT_TRUE(staged.IsUntouched());
}

class ClblastWithDefaultVariants : public testing::Test {
 protected:
  // Releasing makes the library read the environment again.
  void SetUp() override {
    variant_.emplace("CLGEMM_VARIANT", "default");
    clgemm_release_all();
  }
  void TearDown() override {
    variant_.reset();
    clgemm_release_all();
  }

 private:
  std::optional<ScopedEnv> variant_;
};

TEST_F(ClblastWithDefaultVariants, RefusesATempBufferThatIsTooSmall) {
  cl_command_queue queue = SharedDevice().queue.get();
  const Call call = CallThatWantsScratch();
  const size_t needed = TempBufferSize(CLBlastSGemmTempBufferSize, call, &queue);
  if (needed == 0) GTEST_SKIP() << "this device's plan needs no scratch";
  const opencl::Buffer temp = opencl::CreateBuffer(SharedDevice().context.get(), needed - 1);
  EXPECT_EQ(Gemm<float>(CLBlastSgemmWithTempBuffer, call, &queue, nullptr, temp.get()),
            CLBlastInsufficientMemoryTemp);
}

TEST(Clblast, IgnoresAccessFlagsAsClblastDoes) {
  const TestDevice& device = SharedDevice();
  cl_command_queue queue = device.queue.get();
  const auto buffer = [&](cl_mem_flags flags, std::vector<float> values) {
    return opencl::Buffer(clCreateBuffer(device.context.get(), flags | CL_MEM_COPY_HOST_PTR,
                                         4 * sizeof(float), values.data(), nullptr));
  };
  const opencl::Buffer a = buffer(CL_MEM_WRITE_ONLY, {1, 2, 3, 4});
  const opencl::Buffer c = buffer(CL_MEM_READ_ONLY, {1, 1, 1, 1});
  const auto expect_c = [&](const std::vector<double>& right) {
    const testbed::Array got = Download(device, c.get(), DataType::kFloat, 4);
    for (size_t i = 0; i < 4; ++i) EXPECT_EQ(got.Get(i), right[i]);
  };
  ASSERT_EQ(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, 2, 2, 2, 1,
                         a.get(), 0, 2, a.get(), 0, 2, 1, c.get(), 0, 2, &queue, nullptr),
            CLBlastSuccess);
  expect_c({8, 11, 16, 23});
  cl_event event = nullptr;
  ASSERT_EQ(CLBlastSswap(2, c.get(), 0, 1, c.get(), 2, 1, &queue, &event), CLBlastSuccess);
  const opencl::Event owner(event);
  EXPECT_EQ(clWaitForEvents(1, &event), CL_SUCCESS);
  expect_c({16, 23, 8, 11});
}

TEST(Clblast, RunsTheOtherRoutinesInC) {
  cl_command_queue queue = SharedDevice().queue.get();
  const Trial search({.routine = Routine::kIamin, .n = 9, .x = {.increment = 2}});
  const auto find = [&](size_t n, cl_mem result) {
    return CLBlastiSamin(n, result, search.call.result.offset, search.call.x.buffer,
                         search.call.x.offset, 2, &queue, nullptr);
  };
  EXPECT_EQ(find(0, search.call.result.buffer), CLBlastInvalidDimension);
  EXPECT_EQ(find(9, nullptr), CLBlastInvalidVectorScalar);
  EXPECT_EQ(find(9, search.call.result.buffer), CLBlastSuccess);
  EXPECT_TRUE(search.IsRight());

  // CLBlast takes a plain transpose for the conjugate one here.
  const Trial update({.routine = Routine::kHer2k,
                      .type = DataType::kComplexFloat,
                      .transpose_a = Transpose::kConjugate,
                      .n = 4,
                      .k = 1,
                      .alpha = AnyScalar(1, 2),
                      .beta = 3});
  const RoutineCall& call = update.call;
  EXPECT_EQ(CLBlastCher2k(CLBlastLayoutColMajor, CLBlastTriangleUpper, CLBlastTransposeYes, call.n,
                          call.k, {{1, 2}}, call.a.buffer, call.a.offset, call.a.ld, call.b.buffer,
                          call.b.offset, call.b.ld, 3, call.c.buffer, call.c.offset, call.c.ld,
                          &queue, nullptr),
            CLBlastSuccess);
  EXPECT_TRUE(update.IsRight());
}

}  // namespace
}  // namespace clgemm::test
