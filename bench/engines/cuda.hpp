// What the adapters of cuBLAS and cuBLASLt share: CUDA's runtime, and their view of a call.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <array>

#include "bench/engines/engine.hpp"
#include "bench/engines/peer_library.hpp"

/// Declares a member that points to the function `name` of the PeerLibrary `library`.
#define CLGEMM_IMPORT(library, name) decltype(::name)* name = library.Get<decltype(::name)>(#name)

namespace clgemm::bench {

/// `name` is "cudart", "cublas" or "cublasLt", in the major version of the headers.
PeerLibrary LoadCudaLibrary(const std::string& name, const char* symbol);

/// Makes the CUDA device current that is the same card as `device`, and returns its memory.
Allocate OpenCudaDevice(const opencl::Device& device);

/// Waits for the default stream, on which both adapters work.
void FinishCuda();

void CheckCublas(cublasStatus_t status, const char* step);

/// A product in cuBLAS's terms. Float in `split` mode is compared with plain SGEMM, and
/// `emulated` with the native type.
struct CublasCall {
  explicit CublasCall(const testbed::Product& product);

  cublasOperation_t transpose_a;
  cublasOperation_t transpose_b;
  cudaDataType input;
  cudaDataType output;
  cudaDataType scalar;
  cublasComputeType_t compute;
  std::size_t input_size;
  std::size_t output_size;
  alignas(16) std::array<std::byte, 16> alpha{};
  alignas(16) std::array<std::byte, 16> beta{};
};

/// Engine::Slack: by default both add the slices of a split k in a narrow C's own type, and their
/// GELU is the tanh approximation.
double CublasSlack(const testbed::Product& product);

/// cuBLAS has only this layout. If the product's was the other, its A and B have changed places.
inline testbed::Product InColumns(testbed::Product product) {
  if (product.call.layout == Layout::kRowMajor) SwitchLayout(product);
  return product;
}

/// All groups in one call. Throws if the library is too old to have it.
Way BindCublasGroups(const PeerLibrary& cublas, cublasHandle_t handle,
                     const testbed::Product& product, const Arena& arena, const Allocate& allocate);

std::unique_ptr<Engine> MakeCublasLt(std::shared_ptr<Arena> arena, const Allocate& allocate);

}  // namespace clgemm::bench
