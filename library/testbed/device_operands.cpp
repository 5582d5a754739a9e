#include "library/testbed/device_operands.hpp"

#include "library/opencl/info.hpp"
#include "library/opencl/status.hpp"

namespace clgemm::testbed {
namespace {

void WriteArray(cl_command_queue queue, const Array& array, cl_mem buffer) {
  WriteStart(queue, buffer, array.bytes());
  Replicate(array, [&](std::size_t offset, std::size_t bytes) {
    CopyStartTo(queue, buffer, offset, bytes);
  });
}

opencl::Buffer Upload(cl_command_queue queue, const Array& array) {
  if (array.size() == 0) return nullptr;
  opencl::Buffer buffer = opencl::CreateBuffer(opencl::Info<cl_context>(queue, CL_QUEUE_CONTEXT),
                                               array.size() * array.element_size());
  WriteArray(queue, array, buffer.get());
  return buffer;
}

}  // namespace

void WriteStart(cl_command_queue queue, cl_mem buffer, std::span<const std::byte> source) {
  opencl::Check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, source.size(), source.data(), 0,
                                     nullptr, nullptr),
                "clEnqueueWriteBuffer");
  opencl::Check(clFinish(queue), "clFinish");
}

void CopyStartTo(cl_command_queue queue, cl_mem buffer, std::size_t offset, std::size_t bytes) {
  opencl::Check(clEnqueueCopyBuffer(queue, buffer, buffer, 0, offset, bytes, 0, nullptr, nullptr),
                "clEnqueueCopyBuffer");
  opencl::Check(clFinish(queue), "clFinish");
}

ReadOutput ReaderOf(cl_command_queue queue, cl_mem buffer) {
  return [queue, buffer](std::size_t offset, std::span<std::byte> destination) {
    opencl::Check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, destination.size(),
                                      destination.data(), 0, nullptr, nullptr),
                  "clEnqueueReadBuffer");
  };
}

DeviceOperands::DeviceOperands(cl_command_queue queue, const Operands& operands)
    : queue_(queue),
      output_(operands.c.type()),
      c_size_(operands.c.size()),
      a_(Upload(queue, operands.a)),
      b_(Upload(queue, operands.b)),
      c_(Upload(queue, operands.c)),
      bias_(Upload(queue, operands.bias)),
      row_scales_(Upload(queue, operands.row_scales)),
      column_scales_(Upload(queue, operands.column_scales)),
      addend_(Upload(queue, operands.addend)),
      row_counts_(Upload(queue, operands.row_counts)) {}

Call DeviceOperands::CallFor(const Product& product) const {
  Call call = product.ToCall();
  call.a.buffer = a_.get();
  call.b.buffer = b_.get();
  call.c.buffer = addend_.get();
  MatrixOf(call, Role::kC).buffer = c_.get();
  if (call.row_counts) call.row_counts->buffer = row_counts_.get();
  return call;
}

Options DeviceOperands::OptionsFor(const Product& product) const {
  Options options = product.ToOptions();
  if (options.epilogue.bias != Bias::kNone) options.epilogue.bias_buffer = bias_.get();
  if (auto& scales = options.epilogue.row_scales) scales->buffer = row_scales_.get();
  if (auto& scales = options.epilogue.column_scales) scales->buffer = column_scales_.get();
  return options;
}

void DeviceOperands::ResetC(const Operands& operands) const {
  WriteArray(queue_, operands.c, c_.get());
}

Array DeviceOperands::ReadC() const {
  Array result(output_, c_size_);
  Reader()(0, result.bytes());
  return result;
}

ReadOutput DeviceOperands::Reader() const { return ReaderOf(queue_, c_.get()); }

}  // namespace clgemm::testbed
