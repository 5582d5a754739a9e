#include "library/tuner/workers/arena.hpp"

#include <algorithm>
#include <bit>

namespace clgemm::tuner {
namespace {

constexpr std::size_t kPeriod = 131071;
constexpr std::size_t kSetAlignment = 1024;  // Elements.

// Zeros would flatter a kernel: a device that draws less power runs at a higher clock.
testbed::Array RepeatingRandom(DataType type, std::size_t size, testbed::Random& random) {
  return testbed::RandomArray(type, std::min(size, kPeriod), testbed::Distribution::kNormal, random)
      .Resized(size);
}

}  // namespace

void Arena::Select(const testbed::Product& product) {
  const Call& call = product.call;
  const std::size_t most = static_cast<std::size_t>(device_.max_allocation_bytes) /
                           static_cast<std::size_t>(autogemm::SizeOf(call.output));
  sets_ = testbed::RotationCount(product, device_.cache_bytes);
  for (std::size_t role = 0; role < steps_.size(); ++role) {
    const std::size_t extent = testbed::ExtentOf(product, testbed::kRoles[role]);
    steps_[role] = (extent + kSetAlignment - 1) / kSetAlignment * kSetAlignment;
    sets_ = std::clamp<std::size_t>(most / steps_[role], 1, sets_);
  }

  // A, B, C, each vector of the epilogue, and the addend.
  std::array<std::size_t, 5> needed = capacities_;
  for (const testbed::Term term : testbed::kTerms) {
    needed[3] = std::max(needed[3], std::bit_ceil(testbed::ExtentOf(product, term)));
  }
  needed[4] = std::max(needed[4], testbed::ExtentOf(product, testbed::Role::kAddend));
  const DataType bias_type = testbed::RunOf(product, testbed::Term::kBias).type;
  const DataType scale_type = autogemm::AccumulatorOf(call.output);
  for (std::size_t role = 0; role < steps_.size(); ++role) {
    const std::size_t size = steps_[role] * sets_;
    if (size > needed[role]) needed[role] = std::max(size, std::min(std::bit_ceil(size), most / 2));
  }
  if (needed != capacities_ || bias_type != testbed::RunOf(product_, testbed::Term::kBias).type) {
    operands_.reset();
    capacities_ = {};
    testbed::Random random(1);
    operands_ = std::make_unique<testbed::DeviceOperands>(
        queue_,
        testbed::Operands{RepeatingRandom(call.input, needed[0], random),
                          RepeatingRandom(testbed::InputTypesOf(call).b, needed[1], random),
                          testbed::Array(call.output, needed[2], std::min(needed[2], kPeriod)),
                          RepeatingRandom(bias_type, needed[3], random),
                          RepeatingRandom(scale_type, needed[3], random),
                          RepeatingRandom(scale_type, needed[3], random),
                          RepeatingRandom(call.output, needed[4], random)});
    capacities_ = needed;
  }
  product_ = product;
  call_ = operands_->CallFor(product_);
}

const Call& Arena::NextCall() {
  const std::size_t set = ++turn_ % sets_;
  for (std::size_t role = 0; role < steps_.size(); ++role) {
    const std::size_t offset = testbed::MatrixOf(product_.call, testbed::kRoles[role]).offset;
    testbed::MatrixOf(call_, testbed::kRoles[role]).offset = offset + set * steps_[role];
  }
  return call_;
}

}  // namespace clgemm::tuner
