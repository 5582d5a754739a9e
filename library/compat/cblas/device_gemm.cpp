#include "library/compat/cblas/device_gemm.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "clgemm/clgemm.hpp"
#include "library/compat/cblas/settings.hpp"
#include "library/opencl/status.hpp"

namespace clgemm::cblas {
namespace {

constexpr std::size_t kSmallestSlot = 1024;
constexpr std::array<std::size_t, 3> kOrigin = {0, 0, 0};

// Local ranks take turns among the devices that are of the same model as the chosen one.
opencl::Device ChooseForRank() {
  opencl::Device chosen = opencl::ChooseDevice();
  const std::optional<std::size_t> rank = GetSettings().local_rank;
  if (!rank) return chosen;
  std::vector<opencl::Device> twins = opencl::ListDevices();
  std::erase_if(twins, [&](const opencl::Device& device) {
    return device.traits.name != chosen.traits.name ||
           device.traits.platform != chosen.traits.platform;
  });
  return twins.empty() ? chosen : twins[*rank % twins.size()];
}

// By default half of the memory is left for clgemm's scratch and for the rest of the program.
std::size_t SlotLimit(const autogemm::DeviceTraits& traits) {
  const std::size_t total =
      GetSettings().memory_limit.value_or(static_cast<std::size_t>(traits.global_memory_bytes / 2));
  return std::max(kSmallestSlot,
                  std::min(total / 3, static_cast<std::size_t>(traits.max_allocation_bytes)));
}

// Half, rounded up, and to a size that kernels' tiles divide where that costs little.
std::size_t Halve(std::size_t size) {
  const std::size_t step = size >= 1024 ? 128 : 1;
  return ((size + 1) / 2 + step - 1) / step * step;
}

}  // namespace

DeviceGemm::DeviceGemm()
    : device_(ChooseForRank()),
      context_(opencl::CreateContext(device_.id)),
      queue_(opencl::CreateQueue(context_.get(), device_.id)),
      slot_limit_(SlotLimit(device_.traits)) {}

std::string DeviceGemm::Describe() const {
  return "device " + std::to_string(device_.index) + " (" + device_.traits.name + ")";
}

Tile DeviceGemm::TileFor(const HostCall& call) const {
  const std::size_t elements = slot_limit_ / call.ElementSize();
  Tile tile = {call.m, call.n, call.k};
  const auto fit = [&](std::size_t& first, std::size_t& second, std::size_t allowed_ratio) {
    while (first > elements / second) {
      std::size_t& halved = first > allowed_ratio * second ? first : second;
      halved = Halve(halved);
    }
  };
  // Each cut of C copies A or B once more. A cut of k copies nothing more, so k gives way first.
  fit(tile.m, tile.n, 1);
  fit(tile.m, tile.k, 16);
  fit(tile.n, tile.k, 16);
  return tile;
}

void DeviceGemm::Run(const HostCall& block) {
  const Matrix<void> c =
      block.beta == 0.0 ? Reserve(c_, block.m, block.n, block.ElementSize())
                        : Upload(c_, {block.c, block.ldc}, block.m, block.n, block.ElementSize());
  const std::size_t depth = TileFor(block).k;
  for (std::size_t start = 0; start < block.k; start += depth) {
    Multiply(block.Slice({start, std::min(depth, block.k - start)}), c);
  }
  Download(c, block);
}

bool DeviceGemm::Shrink() {
  constexpr std::size_t kNotWorthShrinking = std::size_t{1} << 20;
  for (Slot* slot : {&a_, &b_, &c_}) *slot = {};
  slot_limit_ = std::min(slot_limit_, largest_request_);
  if (slot_limit_ <= kNotWorthShrinking) return false;
  slot_limit_ /= 2;
  return true;
}

Matrix<void> DeviceGemm::Reserve(Slot& slot, std::size_t rows, std::size_t columns,
                                 std::size_t element_size) {
  const std::size_t needed = rows * columns * element_size;
  if (needed > slot.bytes) {
    slot = {};
    // Powers of two, so that a series of growing problems allocates seldom.
    const std::size_t bytes = std::max(needed, std::min(std::bit_ceil(needed), slot_limit_));
    largest_request_ = std::max(largest_request_, bytes);
    slot = {opencl::CreateBuffer(context_.get(), bytes), bytes};
    ++allocations_;
  }
  return {slot.buffer.get(), rows};
}

Matrix<void> DeviceGemm::Upload(Slot& slot, const HostInput& input, std::size_t rows,
                                std::size_t columns, std::size_t element_size) {
  if (input.transpose != Transpose::kNo) std::swap(rows, columns);
  const Matrix<void> matrix = Reserve(slot, rows, columns, element_size);
  const std::array<std::size_t, 3> region = {rows * element_size, columns, 1};
  opencl::Check(
      clEnqueueWriteBufferRect(queue_.get(), matrix.buffer, CL_TRUE, kOrigin.data(), kOrigin.data(),
                               region.data(), region[0], 0, input.ld * element_size, 0, input.data,
                               0, nullptr, nullptr),
      "copying a matrix to the device");
  return matrix;
}

void DeviceGemm::Multiply(const HostCall& slice, const Matrix<void>& c) {
  const Call call = {.input = slice.type,
                     .output = slice.type,
                     .layout = Layout::kColumnMajor,
                     .transpose_a = slice.a.transpose,
                     .transpose_b = slice.b.transpose,
                     .m = slice.m,
                     .n = slice.n,
                     .k = slice.k,
                     .alpha = slice.alpha,
                     .beta = slice.beta,
                     .a = Upload(a_, slice.a, slice.m, slice.k, slice.ElementSize()),
                     .b = Upload(b_, slice.b, slice.k, slice.n, slice.ElementSize()),
                     .c = c};
  cl_event done = nullptr;
  try {
    Gemm(queue_.get(), call, {.event = &done});
  } catch (const Error& error) {
    throw Error(error.code(), error.what());  // Only the device's copy of C can have changed.
  }
  const opencl::Event owner(done);
  opencl::Check(clWaitForEvents(1, &done), "running the kernels");
}

void DeviceGemm::Download(const Matrix<void>& c, const HostCall& block) {
  const std::array<std::size_t, 3> region = {block.m * block.ElementSize(), block.n, 1};
  const cl_int status = clEnqueueReadBufferRect(
      queue_.get(), c.buffer, CL_TRUE, kOrigin.data(), kOrigin.data(), region.data(), region[0], 0,
      block.ldc * block.ElementSize(), 0, block.c, 0, nullptr, nullptr);
  if (status != CL_SUCCESS) {
    throw Error(status, "copying C from the device failed with " + opencl::DescribeStatus(status),
                {}, /*output_modified=*/true);
  }
}

}  // namespace clgemm::cblas
