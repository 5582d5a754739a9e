// A call's operands in OpenCL buffers.
#pragma once

#include <algorithm>
#include <cstddef>

#include "library/opencl/handles.hpp"
#include "library/testbed/check.hpp"
#include "library/testbed/operands.hpp"

namespace clgemm::testbed {

/// Spreads an array's first period over a buffer of its full size, by doubling, through calls of
/// copy(destination's byte offset, bytes) whose source is the buffer's start.
template <typename Copy>
void Replicate(const Array& array, const Copy& copy) {
  const std::size_t total = array.size() * array.element_size();
  for (std::size_t filled = array.bytes().size(); filled < total; filled *= 2) {
    copy(filled, std::min(filled, total - filled));
  }
}

// Each function below has finished with the device when it returns. Failures throw clgemm::Error.

void WriteStart(cl_command_queue queue, cl_mem buffer, std::span<const std::byte> source);
void CopyStartTo(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes);
ReadOutput ReaderOf(cl_command_queue queue, cl_mem buffer);

class DeviceOperands {
 public:
  /// `queue` runs in order and outlives this.
  DeviceOperands(cl_command_queue queue, const Operands& operands);

  /// Gemm's arguments. The call points into `product`.
  Call CallFor(const Product& product) const;
  Options OptionsFor(const Product& product) const;

  /// Restores C, so that one result cannot pass for the next.
  void ResetC(const Operands& operands) const;

  /// C's whole buffer, for CheckAll.
  Array ReadC() const;
  /// For SampledCheck.
  ReadOutput Reader() const;

 private:
  cl_command_queue queue_;
  DataType output_;
  std::size_t c_size_;
  opencl::Buffer a_;
  opencl::Buffer b_;
  opencl::Buffer c_;
  opencl::Buffer bias_;
  opencl::Buffer row_scales_;
  opencl::Buffer column_scales_;
  opencl::Buffer addend_;
  opencl::Buffer row_counts_;
};

}  // namespace clgemm::testbed
