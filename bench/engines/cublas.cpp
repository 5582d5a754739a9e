// cuBLAS at its best, on the same card as the OpenCL device: its default, or whichever of
// cuBLASLt's heuristics is faster.
#include <fmt/core.h>

#include "bench/engines/cuda.hpp"

namespace clgemm::bench {
namespace {

// The headers overload these two for an older type of argument. The casts pick, and so check, the
// declarations that the library exports.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);
using Stride = long long;
using BatchedEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                 int, const void*, const void*, cudaDataType, int, Stride,
                                 const void*, cudaDataType, int, Stride, const void*, void*,
                                 cudaDataType, int, Stride, int, cublasComputeType_t,
                                 cublasGemmAlgo_t);
static_assert(sizeof(static_cast<GemmEx*>(cublasGemmEx)) > 0);
static_assert(sizeof(static_cast<BatchedEx*>(cublasGemmStridedBatchedEx)) > 0);

struct CublasApi {
  PeerLibrary library = LoadCudaLibrary("cublas", "cublasCreate_v2");
  CLGEMM_IMPORT(library, cublasCreate_v2);
  CLGEMM_IMPORT(library, cublasDestroy_v2);
  CLGEMM_IMPORT(library, cublasGetProperty);
  GemmEx* gemm = library.Get<GemmEx>("cublasGemmEx");
  BatchedEx* batched = library.Get<BatchedEx>("cublasGemmStridedBatchedEx");

  int Property(libraryPropertyType type) const {
    int value = 0;
    CheckCublas(cublasGetProperty(type, &value), "cublasGetProperty");
    return value;
  }

  std::string Version() const {
    return fmt::format("{}.{}.{}", Property(MAJOR_VERSION), Property(MINOR_VERSION),
                       Property(PATCH_LEVEL));
  }
};

class Cublas final : public Engine {
 public:
  Cublas(const CublasApi& api, std::shared_ptr<Arena> arena, Allocate allocate, const Engine& lt)
      : Engine({std::string(kCublas), api.Version() + ", or cuBLASLt where that is faster"},
               std::move(arena)),
        api_(api),
        allocate_(std::move(allocate)),
        lt_(lt) {
    CheckCublas(api_.cublasCreate_v2(&handle_), "cublasCreate");
  }
  ~Cublas() override { api_.cublasDestroy_v2(handle_); }
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;

  bool Takes(const Workload& workload) const override {
    return workload.EpilogueText().empty() &&
           testbed::InputTypesOf(workload.product.call).AreOrdinary();
  }

  Invoke Bind(const testbed::Product& product) const override {
    if (product.HasGroups()) return BindEachGroup(*this, product);
    const testbed::Product columns = InColumns(product);
    return [this, call = columns.call, terms = CublasCall(columns),
            swapped = product.call.layout == Layout::kRowMajor, a = arena().a(), b = arena().b(),
            c = arena().c()](const Offsets& at) {
      const void* first = Advance(a, at.a, terms.input_size);
      const void* second = Advance(b, at.b, terms.input_size);
      if (swapped) std::swap(first, second);
      Enqueue(call, terms, first, second, Advance(c, at.c, terms.output_size));
    };
  }

  std::vector<Way> OtherWays(const testbed::Product& product) const override {
    if (product.HasGroups())
      return {BindCublasGroups(api_.library, handle_, product, arena(), allocate_)};
    return lt_.OtherWays(product);
  }

  void Finish() const override { FinishCuda(); }

  double Slack(const testbed::Product& product) const override { return CublasSlack(product); }

 private:
  void Enqueue(const Call& call, const CublasCall& terms, const void* a, const void* b,
               void* c) const {
    const auto m = static_cast<int>(call.m);
    const auto n = static_cast<int>(call.n);
    const auto k = static_cast<int>(call.k);
    const auto lda = static_cast<int>(call.a.ld);
    const auto ldb = static_cast<int>(call.b.ld);
    const auto ldc = static_cast<int>(call.c.ld);
    if (call.batch_count == 1) {
      return CheckCublas(
          api_.gemm(handle_, terms.transpose_a, terms.transpose_b, m, n, k, terms.alpha.data(), a,
                    terms.input, lda, b, terms.input, ldb, terms.beta.data(), c, terms.output, ldc,
                    terms.compute, CUBLAS_GEMM_DEFAULT),
          "cublasGemmEx");
    }
    CheckCublas(
        api_.batched(handle_, terms.transpose_a, terms.transpose_b, m, n, k, terms.alpha.data(), a,
                     terms.input, lda, static_cast<Stride>(call.a.stride), b, terms.input, ldb,
                     static_cast<Stride>(call.b.stride), terms.beta.data(), c, terms.output, ldc,
                     static_cast<Stride>(call.c.stride), static_cast<int>(call.batch_count),
                     terms.compute, CUBLAS_GEMM_DEFAULT),
        "cublasGemmStridedBatchedEx");
  }

  CublasApi api_;
  Allocate allocate_;
  const Engine& lt_;  // The next among the same Engines.
  cublasHandle_t handle_ = nullptr;
};

}  // namespace

void AddCublas(const OpenClSite& site, Engines& engines) {
  const CublasApi api;
  const Allocate allocate = OpenCudaDevice(site.device);
  const auto arena = std::make_shared<Arena>(allocate);
  std::unique_ptr<Engine> lt = MakeCublasLt(arena, allocate);
  engines.push_back(std::make_unique<Cublas>(api, arena, allocate, *lt));
  engines.push_back(std::move(lt));
}

}  // namespace clgemm::bench
