// cuBLAS's routines on the card's memory, and cuBLASXt's GEMM on the host's.
#include <cublasXt.h>

#include <limits>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "bench/engines/cuda.hpp"
#include "bench/routines/contestant.hpp"

namespace clgemm::bench {
namespace {

// `function` as cuBLAS declares it for T.
#define CLGEMM_TYPED(T, prefix, function)                             \
  std::conditional_t<sizeof(T) == 4, decltype(::prefix##S##function), \
                     decltype(::prefix##D##function)>* function =     \
      library.Get<std::remove_pointer_t<decltype(function)>>(         \
          sizeof(T) == 4 ? #prefix "S" #function : #prefix "D" #function)

template <typename T>
struct TypedCublas {
  PeerLibrary library = LoadCudaLibrary("cublas", "cublasCreate_v2");
  CLGEMM_TYPED(T, cublas, gemv_v2);
  CLGEMM_TYPED(T, cublas, syrk_v2);
  CLGEMM_TYPED(T, cublas, symm_v2);
  CLGEMM_TYPED(T, cublas, trmm_v2);
  CLGEMM_TYPED(T, cublas, trsm_v2);
  CLGEMM_TYPED(T, cublasXt, gemm);
  T one = 1;
  T zero = 0;

  cublasStatus_t Enqueue(cublasHandle_t handle, const SquareCall& call) const {
    constexpr auto kLeft = CUBLAS_SIDE_LEFT;
    constexpr auto kLower = CUBLAS_FILL_MODE_LOWER;
    constexpr auto kNonUnit = CUBLAS_DIAG_NON_UNIT;
    const auto n = static_cast<int>(call.n);
    const auto* const a = static_cast<T*>(call.AddressOfA());
    const auto* const b = static_cast<T*>(call.b);
    auto* const c = static_cast<T*>(call.c);
    switch (call.routine) {
      case BlasRoutine::kGemv:
        return gemv_v2(handle, CUBLAS_OP_N, n, n, &one, a, n, b, 1, &zero, c, 1);
      case BlasRoutine::kSyrk:
        return syrk_v2(handle, kLower, CUBLAS_OP_N, n, n, &one, a, n, &zero, c, n);
      case BlasRoutine::kSymm:
        return symm_v2(handle, kLeft, kLower, n, n, &one, a, n, b, n, &zero, c, n);
      case BlasRoutine::kTrmm:
        return trmm_v2(handle, kLeft, kLower, CUBLAS_OP_N, kNonUnit, n, n, &one, a, n, c, n, c, n);
      default:
        return trsm_v2(handle, kLeft, kLower, CUBLAS_OP_N, kNonUnit, n, n, &one, a, n, c, n);
    }
  }

  cublasStatus_t Multiply(cublasXtHandle_t handle, const SquareCall& call) const {
    const std::size_t n = call.n;
    return gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, static_cast<T*>(call.AddressOfA()),
                n, static_cast<T*>(call.b), n, &zero, static_cast<T*>(call.c), n);
  }
};

#undef CLGEMM_TYPED

struct RoutinesApi {
  PeerLibrary library = LoadCudaLibrary("cublas", "cublasCreate_v2");
  PeerLibrary runtime = LoadCudaLibrary("cudart", "cudaGetDevice");
  CLGEMM_IMPORT(library, cublasCreate_v2);
  CLGEMM_IMPORT(library, cublasDestroy_v2);
  CLGEMM_IMPORT(library, cublasXtCreate);
  CLGEMM_IMPORT(library, cublasXtDestroy);
  CLGEMM_IMPORT(library, cublasXtDeviceSelect);
  CLGEMM_IMPORT(library, cublasXtSetBlockDim);
  CLGEMM_IMPORT(runtime, cudaGetDevice);
  TypedCublas<float> floats;
  TypedCublas<double> doubles;
};

}  // namespace

Contestant CublasRoutines(const OpenClSite& site) {
  const RoutinesApi api;
  const Allocate allocate = OpenCudaDevice(site.device);
  cublasHandle_t made = nullptr;
  CheckCublas(api.cublasCreate_v2(&made), "cublasCreate");
  const std::shared_ptr<cublasContext> handle(made, api.cublasDestroy_v2);
  return {kCublas, allocate, [api, handle](const SquareCall& call) {
            CheckCublas(call.type == DataType::kFloat ? api.floats.Enqueue(handle.get(), call)
                                                      : api.doubles.Enqueue(handle.get(), call),
                        "cuBLAS");
            FinishCuda();
          }};
}

Contestant CublasXt(const OpenClSite& site) {
  const RoutinesApi api;
  OpenCudaDevice(site.device);
  int device = 0;
  if (api.cudaGetDevice(&device) != cudaSuccess) throw std::runtime_error("cudaGetDevice failed");
  cublasXtHandle_t made = nullptr;
  CheckCublas(api.cublasXtCreate(&made), "cublasXtCreate");
  const std::shared_ptr<cublasXtContext> handle(made, api.cublasXtDestroy);
  CheckCublas(api.cublasXtDeviceSelect(made, 1, &device), "cublasXtDeviceSelect");

  // Its speed hangs on the size of its blocks, so the first call finds the best.
  auto run = [api, handle, best_block = 0](const SquareCall& call) mutable {
    const auto seconds_with = [&](int block) {
      const double start = Now();
      CheckCublas(api.cublasXtSetBlockDim(handle.get(), block), "cublasXtSetBlockDim");
      CheckCublas(call.type == DataType::kFloat ? api.floats.Multiply(handle.get(), call)
                                                : api.doubles.Multiply(handle.get(), call),
                  "cublasXtGemm");
      return Now() - start;
    };
    if (best_block == 0) {
      double best = std::numeric_limits<double>::infinity();
      for (const int block : {1024, 1024, 2048, 2048, 4096, 4096, 8192, 8192}) {
        const double seconds = seconds_with(block);
        if (seconds < best) std::tie(best, best_block) = std::pair(seconds, block);
      }
    }
    seconds_with(best_block);
  };
  return {kCublasXt, HostMemory(), run};
}

}  // namespace clgemm::bench
