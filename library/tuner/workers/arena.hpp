// Buffers of random data that serve every problem of one pair of types.
#pragma once

#include <array>
#include <memory>

#include "autogemm/model/device_traits.hpp"
#include "library/testbed/device_operands.hpp"

namespace clgemm::tuner {

class Arena {
 public:
  Arena(cl_command_queue queue, const autogemm::DeviceTraits& device)
      : queue_(queue), device_(device) {}

  /// Makes room for the product, which has the types of all before it.
  void Select(const testbed::Product& product);

  /// The selected product on its next set of operands. Where memory sets the pace, they take turns,
  /// so that none is found in the cache.
  const Call& NextCall();
  Options GetOptions() const { return operands_->OptionsFor(product_); }

 private:
  cl_command_queue queue_;
  const autogemm::DeviceTraits& device_;
  std::unique_ptr<testbed::DeviceOperands> operands_;
  // In elements, by testbed::Role and then for the bias.
  std::array<std::size_t, 5> capacities_{};
  std::array<std::size_t, 3> steps_{};
  std::size_t sets_ = 1;
  std::size_t turn_ = 0;
  testbed::Product product_;
  Call call_;
};

}  // namespace clgemm::tuner
