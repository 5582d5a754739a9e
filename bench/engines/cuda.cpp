#include "bench/engines/cuda.hpp"

#include <fmt/core.h>

#include <cmath>

#include "library/opencl/info.hpp"

namespace clgemm::bench {
namespace {

struct CudaRuntime {
  PeerLibrary library = LoadCudaLibrary("cudart", "cudaGetDeviceCount");
  CLGEMM_IMPORT(library, cudaGetDeviceCount);
  CLGEMM_IMPORT(library, cudaDeviceGetAttribute);
  CLGEMM_IMPORT(library, cudaSetDevice);
  CLGEMM_IMPORT(library, cudaGetErrorString);
  CLGEMM_IMPORT(library, cudaFree);
  CLGEMM_IMPORT(library, cudaMemcpy);
  CLGEMM_IMPORT(library, cudaStreamSynchronize);
  // C++ overloads this one, so decltype cannot name it.
  using Malloc = cudaError_t(void**, std::size_t);
  Malloc* cudaMalloc = library.Get<Malloc>("cudaMalloc");
};

const CudaRuntime& Cuda() {
  static const CudaRuntime runtime;
  return runtime;
}

void Check(cudaError_t status, const char* step) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(fmt::format("{} failed: {}", step, Cuda().cudaGetErrorString(status)));
}

void Copy(void* destination, const void* source, std::size_t bytes, cudaMemcpyKind kind) {
  Check(Cuda().cudaMemcpy(destination, source, bytes, kind), "cudaMemcpy");
  FinishCuda();
}

class CudaBuffer final : public Buffer {
 public:
  explicit CudaBuffer(std::size_t bytes) {
    Check(Cuda().cudaMalloc(&address_, bytes), "cudaMalloc");
  }
  ~CudaBuffer() override { Cuda().cudaFree(address_); }
  CudaBuffer(const CudaBuffer&) = delete;
  CudaBuffer& operator=(const CudaBuffer&) = delete;

  void* Handle() const override { return address_; }
  void WriteStart(std::span<const std::byte> source) override {
    Copy(address_, source.data(), source.size(), cudaMemcpyHostToDevice);
  }
  void CopyStartTo(std::size_t offset, std::size_t bytes) override {
    Copy(Advance(address_, offset, 1), address_, bytes, cudaMemcpyDeviceToDevice);
  }
  void Read(std::size_t offset, std::span<std::byte> destination) const override {
    Copy(destination.data(), Advance(address_, offset, 1), destination.size(),
         cudaMemcpyDeviceToHost);
  }

 private:
  void* address_ = nullptr;
};

int FindCudaDevice(const opencl::Device& device) {
  constexpr cl_uint kPciBusIdNv = 0x4008;
  int count = 0;
  Check(Cuda().cudaGetDeviceCount(&count), "cudaGetDeviceCount");
  if (count == 1) return 0;
  const auto wanted = opencl::Info<cl_int>(device.id, kPciBusIdNv);
  for (int index = 0; index < count; ++index) {
    int bus = 0;
    Check(Cuda().cudaDeviceGetAttribute(&bus, cudaDevAttrPciBusId, index),
          "cudaDeviceGetAttribute");
    if (bus == wanted) return index;
  }
  throw std::runtime_error("CUDA does not see " + device.traits.name);
}

cudaDataType CudaTypeOf(DataType type) {
  constexpr std::array kTypes = {CUDA_R_32F,     CUDA_R_64F,    CUDA_C_32F, CUDA_C_64F,
                                 CUDA_R_16F,     CUDA_R_16BF,   CUDA_R_8I,  CUDA_R_32I,
                                 CUDA_R_8F_E4M3, CUDA_R_8F_E5M2};
  return kTypes.at(static_cast<std::size_t>(type));
}

cublasOperation_t OperationOf(Transpose transpose) {
  if (transpose == Transpose::kNo) return CUBLAS_OP_N;
  return transpose == Transpose::kYes ? CUBLAS_OP_T : CUBLAS_OP_C;
}

cublasComputeType_t ComputeTypeOf(const testbed::Product& product) {
  if (product.call.input == DataType::kInt8) return CUBLAS_COMPUTE_32I;
  if (autogemm::NeedsFp64(product.call.input)) return CUBLAS_COMPUTE_64F;
  return product.mode == MathMode::kTf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

}  // namespace

PeerLibrary LoadCudaLibrary(const std::string& name, const char* symbol) {
  const std::string file = fmt::format("lib{}.so.{}", name, CUBLAS_VER_MAJOR);
  return {{file, CLGEMM_CUDA_LIBRARY_DIR "/" + file, "/usr/local/cuda/lib64/" + file,
           fmt::format("{}64_{}.dll", name, CUBLAS_VER_MAJOR)},
          symbol};
}

Allocate OpenCudaDevice(const opencl::Device& device) {
  Check(Cuda().cudaSetDevice(FindCudaDevice(device)), "cudaSetDevice");
  return [](std::size_t bytes) { return std::make_unique<CudaBuffer>(bytes); };
}

void FinishCuda() { Check(Cuda().cudaStreamSynchronize(nullptr), "cudaStreamSynchronize"); }

void CheckCublas(cublasStatus_t status, const char* step) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) throw std::runtime_error("not supported");
  throw std::runtime_error(fmt::format("{} returned {}", step, static_cast<int>(status)));
}

CublasCall::CublasCall(const testbed::Product& product)
    : transpose_a(OperationOf(product.call.transpose_a)),
      transpose_b(OperationOf(product.call.transpose_b)),
      input(CudaTypeOf(product.call.input)),
      output(CudaTypeOf(product.call.output)),
      scalar(CudaTypeOf(autogemm::AccumulatorOf(product.call.input))),
      compute(ComputeTypeOf(product)),
      input_size(static_cast<std::size_t>(autogemm::SizeOf(product.call.input))),
      output_size(static_cast<std::size_t>(autogemm::SizeOf(product.call.output))) {
  const DataType accumulator = autogemm::AccumulatorOf(product.call.input);
  autogemm::Encode(accumulator, product.call.alpha, alpha.data());
  autogemm::Encode(accumulator, product.call.beta, beta.data());
}

double CublasSlack(const testbed::Product& product) {
  const Call& call = product.call;
  const bool approximate = call.output == DataType::kHalf ||
                           product.epilogue.activation == Activation::kGelu ||
                           product.epilogue.activation == Activation::kGeluTanh;
  const double roundoff = call.output == DataType::kBFloat16 ? 0x1p-8 : approximate ? 0x1p-11 : 0;
  // An element of a product of normal data has the size of the root of k.
  return 8 * roundoff * std::sqrt(static_cast<double>(call.k));
}

}  // namespace clgemm::bench
