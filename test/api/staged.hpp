// A product with its operands on the device, for tests that do more than one plain call.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <optional>

#include "clgemm/clgemm.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/support/gemm_check.hpp"

namespace clgemm::test {

/// Ragged, and with a beta that shows if it is applied twice. Most tests use it, so that they share
/// their kernels.
inline testbed::Product UsualProduct(DataType type = DataType::kFloat) {
  testbed::Product product = DenseProduct(type, 67, 45, 51);
  product.call.alpha = 2;
  product.call.beta = -3;
  return product;
}

/// The 3 x 1 x 2 product with which clBLAS's build failure was reported. Returns C.
inline std::vector<float> ReportedExample(cl_context context, cl_command_queue queue) {
  const std::vector<float> a = {1, 3, 2, 7, 9, 5};
  const std::vector<float> b = {3, -1};
  std::vector<float> c = {7, 7, 7};
  const auto upload = [&](const std::vector<float>& values) {
    return opencl::CreateBuffer(context, values.size() * sizeof(float), values.data());
  };
  const opencl::Buffer a_buffer = upload(a);
  const opencl::Buffer b_buffer = upload(b);
  const opencl::Buffer c_buffer = upload(c);
  Gemm(queue, Layout::kRowMajor, Transpose::kNo, Transpose::kNo, 3, 1, 2, 1.0F,
       Matrix<float>{a_buffer.get(), 2}, Matrix<float>{b_buffer.get(), 1}, 0.0F,
       Matrix<float>{c_buffer.get(), 1});
  clEnqueueReadBuffer(queue, c_buffer.get(), CL_TRUE, 0, c.size() * sizeof(float), c.data(), 0,
                      nullptr, nullptr);
  return c;
}

template <typename Action>
std::optional<Error> ErrorOf(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

/// `call` and `options` may be changed before Run.
struct Staged {
  /// `its_queue` runs in order; it is also where C is read.
  explicit Staged(cl_command_queue its_queue, testbed::Product its_product = UsualProduct(),
                  std::uint64_t seed = 1)
      : queue(its_queue),
        product(std::move(its_product)),
        operands(testbed::RandomOperands(product, seed, testbed::Distribution::kNormal, 0)),
        buffers(queue, operands),
        call(buffers.CallFor(product)),
        options(buffers.OptionsFor(product)) {}
  Staged(const Staged&) = delete;
  Staged& operator=(const Staged&) = delete;

  void Run() const { Gemm(queue, call, options); }
  std::optional<Error> TryRun() const {
    return ErrorOf([this] { Run(); });
  }
  void Reset() const { buffers.ResetC(operands); }

  testing::AssertionResult IsRight() const {
    const testbed::Verdict verdict = testbed::CheckAll(product, operands, buffers.ReadC());
    if (verdict.Passed()) return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << testbed::Describe(product) << ": " << testbed::Describe(verdict);
  }

  bool IsUntouched() const {
    const testbed::Array c = buffers.ReadC();
    return std::ranges::equal(c.bytes(), operands.c.bytes());
  }

  /// From the original C.
  testing::AssertionResult RunsRight() const {
    Reset();
    if (const std::optional<Error> error = TryRun()) {
      return testing::AssertionFailure() << error->what();
    }
    return IsRight();
  }

  cl_command_queue queue;
  testbed::Product product;
  testbed::Operands operands;
  testbed::DeviceOperands buffers;
  Call call;
  Options options;
};

/// A user event that holds commands back until it is opened, at the latest when it is destroyed.
class Gate {
 public:
  explicit Gate(cl_context context) : event_(clCreateUserEvent(context, nullptr)) {}
  ~Gate() { Open(); }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;

  cl_event Event() const { return event_.get(); }
  void Open(cl_int status = CL_COMPLETE) {
    if (!std::exchange(open_, true)) clSetUserEventStatus(event_.get(), status);
  }

 private:
  opencl::Event event_;
  bool open_ = false;
};

/// A portable variant that is quick to compile, and whose plan for DeepProduct has two launches
/// with partial sums in scratch between them.
inline constexpr const char* kSplitVariant =
    "tiled tile_m=16 tile_n=16 tile_k=4 thread_m=2 thread_n=2 unroll=2 vector_bytes=4 split_k=16";

inline testbed::Product DeepProduct() {
  testbed::Product product = DenseProduct(DataType::kFloat, 19, 13, 301);
  product.call.alpha = 2;
  product.call.beta = -3;
  return product;
}

}  // namespace clgemm::test
