// A product with random operands on the test device, for a front to compute and the testbed to
// judge.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>

#include "autogemm/formats/format.hpp"
#include "library/opencl/info.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {

inline testing::AssertionResult IsRight(const testbed::Product& product,
                                        const testbed::Operands& operands,
                                        const testbed::Array& c) {
  const testbed::Verdict verdict = testbed::CheckAll(product, operands, c);
  if (verdict.Passed()) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << testbed::Describe(product) << ": " << testbed::Describe(verdict);
}

/// Row-major, with A transposed, and with no two sizes, offsets, leading dimensions or strides
/// alike, so that a front cannot confuse two arguments unnoticed. Using it everywhere also keeps
/// the number of kernels small.
inline testbed::Product UnevenProduct(DataType type, std::size_t batch_count = 1) {
  const bool is_complex = autogemm::IsComplex(type);
  testbed::Product product;
  product.call = {.input = type,
                  .output = type,
                  .layout = Layout::kRowMajor,
                  .transpose_a = is_complex ? Transpose::kConjugate : Transpose::kYes,
                  .m = 19,
                  .n = 23,
                  .k = 17,
                  .alpha = {1.5, is_complex ? -0.25 : 0},
                  .beta = {-0.75, is_complex ? 2 : 0.0},
                  .a = {nullptr, 29, 1, 700},
                  .b = {nullptr, 31, 2, 800},
                  .c = {nullptr, 37, 3, 900},
                  .batch_count = batch_count};
  return product;
}

/// UnevenProduct as a batch of two with their own scalars and offsets.
inline testbed::Product UnevenList(DataType type) {
  testbed::Product product = UnevenProduct(type, 2);
  Call& call = product.call;
  call.a.offset = call.b.offset = call.c.offset = 0;
  product.items = {{call.alpha, call.beta, 5, 40, 1000}, {call.beta, call.alpha, 50, 4, 7}};
  return product;
}

/// So deep and narrow that k is split among work-groups. It has no buffers.
inline Call CallThatWantsScratch() {
  Call call = UnevenProduct(DataType::kFloat).ToCall();
  call.m = call.n = 16;
  call.k = std::size_t{1} << 20;
  testbed::MakeDense(call);
  return call;
}

class StagedProduct {
 public:
  explicit StagedProduct(testbed::Product product)
      : product_(std::move(product)),
        operands_(testbed::RandomOperands(product_, 1)),
        on_device_(SharedDevice().queue.get(), operands_) {}

  Call call() const { return on_device_.CallFor(product_); }
  Options options() const { return on_device_.OptionsFor(product_); }

  /// Both read C through the shared queue.
  testing::AssertionResult IsRight() const {
    return test::IsRight(product_, operands_, on_device_.ReadC());
  }
  bool IsUntouched() const {
    return std::ranges::equal(on_device_.ReadC().bytes(), operands_.c.bytes());
  }

  void Reset() const { on_device_.ResetC(operands_); }

 private:
  testbed::Product product_;
  testbed::Operands operands_;
  testbed::DeviceOperands on_device_;
};

/// An event that holds work back until Open.
class Gate {
 public:
  Gate() : event_(clCreateUserEvent(SharedDevice().context.get(), nullptr)) {}
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { Open(); }

  cl_event event() const { return event_.get(); }
  void Open() const { clSetUserEventStatus(event_.get(), CL_COMPLETE); }

 private:
  opencl::Event event_;
};

inline bool IsComplete(cl_event event) {
  return opencl::Info<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS) == CL_COMPLETE;
}

}  // namespace clgemm::test
