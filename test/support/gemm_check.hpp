// Runs a product through clgemm::Gemm and judges all of C, as in
//   EXPECT_TRUE(GemmIsRight(SharedDevice().queue.get(), DenseProduct(DataType::kFloat, 3, 1, 2)));
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <string>

#include "library/testbed/operands.hpp"

namespace clgemm::test {

/// Column-major NN with tight leading dimensions, alpha 1, beta 0 and the type's usual output.
testbed::Product DenseProduct(DataType input, std::size_t m, std::size_t n, std::size_t k);

/// `variant` is as Options::variant. A failure, thrown or computed, says what was run and where the
/// wrong elements lie.
testing::AssertionResult GemmIsRight(cl_command_queue queue, const testbed::Product& product,
                                     const testbed::Operands& operands,
                                     const std::string& variant = {});

/// On testbed::RandomOperands.
testing::AssertionResult GemmIsRight(cl_command_queue queue, const testbed::Product& product,
                                     const std::string& variant = {});

}  // namespace clgemm::test
