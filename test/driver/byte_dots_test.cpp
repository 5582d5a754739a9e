// int8 on a CPU with a dot product of bytes, and on a driver that refuses its assembly.
#include <algorithm>

#include "test/driver/fixture.hpp"

namespace clgemm::test {
namespace {

class ByteDots : public DriverTest {
 protected:
  void SetUp() override {
    DriverTest::SetUp();
    if (!Device().traits.has_cpu_dot_product) GTEST_SKIP() << "it needs PoCL with VNNI or sdot";
  }
};

// NN and TT have between them every way of packing. The sums of the last product wrap.
TEST_F(ByteDots, AreExactForEveryByteAndEveryRemainderOfK) {
  const std::string variant = "packed vector_bytes=16 tile_columns=3 block_k=16 split_k=0";
  for (const Transpose transpose : {Transpose::kNo, Transpose::kYes}) {
    const auto product_of = [&](std::size_t m, std::size_t n, std::size_t k) {
      testbed::Product product = DenseProduct(DataType::kInt8, m, n, k);
      product.call.transpose_a = product.call.transpose_b = transpose;
      testbed::MakeDense(product.call);
      return product;
    };
    for (const std::size_t k : {1, 2, 3, 4, 149, 150, 151, 152}) {
      EXPECT_TRUE(GemmIsRight(Queue(), product_of(37, 23, k), variant));
    }
    const testbed::Product deep = product_of(5, 4, 140001);
    testbed::Operands extremes = testbed::RandomOperands(deep, 1);
    std::ranges::fill(extremes.a.bytes(), std::byte{0x80});
    for (const std::byte b : {std::byte{0x80}, std::byte{0x7f}}) {
      std::ranges::fill(extremes.b.bytes(), b);
      EXPECT_TRUE(GemmIsRight(Queue(), deep, extremes, variant));
    }
  }
}

TEST_F(ByteDots, GiveWayToTheSameFamilyInPlainOpenCl) {
  TheDriver().SetFaults({.edit_source = [](std::string& source) {
    source.insert(0, "#define __asm__ this_driver_takes_no_assembly +\n");
  }});
  const Staged staged(Queue(), DenseProduct(DataType::kInt8, 96, 96, 96));
  EXPECT_TRUE(staged.RunsRight());
  EXPECT_TRUE(Mentions(TakeLog(), "this_driver_takes_no_assembly"));
  EXPECT_TRUE(Explain(Queue(), staged.call).variant.starts_with("packed"));
}

}  // namespace
}  // namespace clgemm::test
