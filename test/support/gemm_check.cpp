#include "test/support/gemm_check.hpp"

#include "clgemm/clgemm.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"

namespace clgemm::test {

testbed::Product DenseProduct(DataType input, std::size_t m, std::size_t n, std::size_t k) {
  testbed::Product product{
      .call = {.input = input, .output = autogemm::DefaultOutputOf(input), .m = m, .n = n, .k = k}};
  testbed::MakeDense(product.call);
  return product;
}

testing::AssertionResult GemmIsRight(cl_command_queue queue, const testbed::Product& product,
                                     const testbed::Operands& operands,
                                     const std::string& variant) {
  std::string fault;
  try {
    const testbed::DeviceOperands buffers(queue, operands);
    Options options = buffers.OptionsFor(product);
    options.variant = variant;
    Gemm(queue, buffers.CallFor(product), options);
    const testbed::Verdict verdict = testbed::CheckAll(product, operands, buffers.ReadC());
    if (verdict.Passed()) return testing::AssertionSuccess();
    fault = testbed::Describe(verdict) +
            "\nvariant: " + Explain(queue, buffers.CallFor(product), options).variant;
  } catch (const Error& error) {
    fault = error.what() + (variant.empty() ? "" : "\nvariant: " + variant);
  }
  return testing::AssertionFailure() << "\n" << testbed::Describe(product) << "\n" << fault;
}

testing::AssertionResult GemmIsRight(cl_command_queue queue, const testbed::Product& product,
                                     const std::string& variant) {
  return GemmIsRight(queue, product, testbed::RandomOperands(product, 1), variant);
}

}  // namespace clgemm::test
