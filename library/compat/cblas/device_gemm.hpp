// GEMM on host memory by way of a device, through three buffers that are kept between calls.
#pragma once

#include <cstddef>
#include <string>

#include "library/compat/cblas/host_call.hpp"
#include "library/opencl/devices.hpp"
#include "library/opencl/handles.hpp"

namespace clgemm::cblas {

struct Tile {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
};

/// For one thread at a time. Failures throw clgemm::Error.
class DeviceGemm {
 public:
  /// Chooses the device by CLGEMM_DEVICE and the local MPI rank.
  DeviceGemm();

  /// "device 1 (name)".
  std::string Describe() const;
  std::size_t allocations() const { return allocations_; }

  /// The largest even cut of the call whose operands fit the buffers.
  Tile TileFor(const HostCall& call) const;

  /// Computes a block of C that is no larger than TileFor's answer, in slices of k. C changes only
  /// at the very end, so after an Error whose output_modified() is false it can be computed anew.
  void Run(const HostCall& block);

  /// After a shortage of memory: frees the buffers and halves their size. False if they are small.
  bool Shrink();

 private:
  struct Slot {
    opencl::Buffer buffer;
    std::size_t bytes = 0;
  };

  Matrix<void> Reserve(Slot& slot, std::size_t rows, std::size_t columns, std::size_t element_size);
  Matrix<void> Upload(Slot& slot, const HostInput& input, std::size_t rows, std::size_t columns,
                      std::size_t element_size);
  void Multiply(const HostCall& slice, const Matrix<void>& c);
  void Download(const Matrix<void>& c, const HostCall& block);

  opencl::Device device_;
  opencl::Context context_;
  opencl::Queue queue_;
  std::size_t slot_limit_;  ///< In bytes.
  std::size_t largest_request_ = 0;
  std::size_t allocations_ = 0;
  Slot a_;
  Slot b_;
  Slot c_;
};

}  // namespace clgemm::cblas
