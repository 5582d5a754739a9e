// Level 3 on host memory by way of a device, through buffers that are kept between calls.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>

#include "library/compat/cblas/arguments.hpp"
#include "library/compat/cblas/staging.hpp"
#include "library/opencl/devices.hpp"
#include "library/opencl/handles.hpp"

namespace clgemm::cblas {

struct Tile {
  std::size_t m = 0;
  std::size_t n = 0;
  std::size_t k = 0;
};

/// For one thread at a time. Failures throw clgemm::Error.
class DeviceBlas {
 public:
  /// Chooses the device by CLGEMM_DEVICE and the local MPI rank.
  DeviceBlas();

  /// "device 1 (name)".
  std::string Describe() const;
  std::size_t allocations() const { return allocations_; }
  bool IsCpu() const { return device_.traits.kind == autogemm::DeviceKind::kCpu; }

  /// The largest even cut of the call whose operands fit the buffers.
  Tile TileFor(const HostCall& call) const;

  /// Computes a block of C that is no larger than TileFor's answer, in slices of k, and copies each
  /// slice while the one before is multiplied. C changes only at the very end, so after an Error
  /// whose output_modified() is false it can be computed anew.
  void Run(const HostCall& block);

  /// The routines beside GEMM are not cut up, and so run only if their matrices fit.
  bool Fits(const BlasCall& call) const;
  void Run(const BlasCall& call);

  /// After a shortage of memory: frees the buffers and halves their size. False if they are small.
  bool Shrink();

 private:
  struct Slot {
    opencl::Buffer buffer;
    std::size_t bytes = 0;
  };

  /// The inputs of one slice, and the product that reads them.
  struct Inputs {
    Slot a;
    Slot b;
    opencl::Event product;
  };

  /// Twins share one slot's worth of memory, so `twin` may be emptied.
  Matrix<void> Reserve(Slot& slot, Slot* twin, const HostMatrix& matrix, std::size_t element_size);
  Matrix<void> Upload(Slot& slot, Slot* twin, const HostMatrix& matrix, std::size_t element_size);
  /// Also waits for what a failed call left running.
  Matrix<void> PlaceC(const HostMatrix& c, bool is_read, std::size_t element_size);
  Staging& GetStaging();

  opencl::Device device_;
  opencl::Context context_;
  opencl::Queue queue_;
  std::size_t slot_limit_;  ///< In bytes.
  std::size_t largest_request_ = 0;
  std::size_t allocations_ = 0;
  std::array<Inputs, 2> inputs_;
  Slot c_;
  std::optional<Staging> staging_;
};

}  // namespace clgemm::cblas
