// cuBLASLt, for fused epilogues: the first choice of its heuristic, made once for each shape.
#include <cublasLt.h>

#include <cstdint>
#include <type_traits>

#include "bench/engines/cuda.hpp"

namespace clgemm::bench {
namespace {

/// What NVIDIA recommends for Hopper.
constexpr std::uint64_t kWorkspaceBytes = std::uint64_t{32} << 20;

struct LtApi {
  PeerLibrary library = LoadCudaLibrary("cublasLt", "cublasLtCreate");
  CLGEMM_IMPORT(library, cublasLtCreate);
  CLGEMM_IMPORT(library, cublasLtDestroy);
  CLGEMM_IMPORT(library, cublasLtMatmul);
  CLGEMM_IMPORT(library, cublasLtMatmulAlgoGetHeuristic);
  CLGEMM_IMPORT(library, cublasLtMatmulDescCreate);
  CLGEMM_IMPORT(library, cublasLtMatmulDescDestroy);
  CLGEMM_IMPORT(library, cublasLtMatmulDescSetAttribute);
  CLGEMM_IMPORT(library, cublasLtMatmulPreferenceCreate);
  CLGEMM_IMPORT(library, cublasLtMatmulPreferenceDestroy);
  CLGEMM_IMPORT(library, cublasLtMatmulPreferenceSetAttribute);
  CLGEMM_IMPORT(library, cublasLtMatrixLayoutCreate);
  CLGEMM_IMPORT(library, cublasLtMatrixLayoutDestroy);
};

template <typename Handle>
using Shared = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <typename Handle, typename Create, typename... Arguments>
Shared<Handle> Make(Create create, cublasStatus_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  CheckCublas(create(&handle, arguments...), "creating an object of cuBLASLt");
  return {handle, destroy};
}

/// cuBLASLt's epilogues are sums of these flags.
std::uint32_t EpilogueOf(const Epilogue& epilogue) {
  std::uint32_t flags = 0;
  if (epilogue.bias == Bias::kPerRow) flags |= CUBLASLT_EPILOGUE_BIAS;
  if (epilogue.activation == Activation::kRelu) flags |= CUBLASLT_EPILOGUE_RELU;
  if (epilogue.activation == Activation::kGelu) flags |= CUBLASLT_EPILOGUE_GELU;
  return flags;
}

class CublasLt final : public Engine {
 public:
  CublasLt(std::shared_ptr<Arena> arena, const Allocate& allocate)
      : Engine({std::string(kCublasLt), "first heuristic, 32 MiB of workspace"}, std::move(arena)),
        handle_(Make(api_.cublasLtCreate, api_.cublasLtDestroy)),
        workspace_(allocate(kWorkspaceBytes)) {}

  bool Takes(const Workload& workload) const override {
    const Epilogue& epilogue = workload.product.epilogue;
    return EpilogueOf(epilogue) != 0 && epilogue.bias != Bias::kPerColumn &&
           epilogue.activation != Activation::kSilu && workload.product.call.batch_count == 1;
  }

  Invoke Bind(const testbed::Product& product) const override {
    const CublasCall terms(product);
    const Matmul matmul = Describe(product, terms);
    return [this, terms, matmul, algorithm = ChooseAlgorithm(matmul), a = arena().a(),
            b = arena().b(), c = arena().c()](const Offsets& at) {
      void* const output = Advance(c, at.c, terms.output_size);
      CheckCublas(
          api_.cublasLtMatmul(handle_.get(), matmul.operation.get(), terms.alpha.data(),
                              Advance(a, at.a, terms.input_size), matmul.a.get(),
                              Advance(b, at.b, terms.input_size), matmul.b.get(), terms.beta.data(),
                              output, matmul.c.get(), output, matmul.c.get(), &algorithm,
                              workspace_->Handle(), kWorkspaceBytes, nullptr),
          "cublasLtMatmul");
    };
  }

  void Finish() const override { FinishCuda(); }

  double Slack(const testbed::Product& product) const override { return CublasSlack(product); }

 private:
  struct Matmul {
    Shared<cublasLtMatmulDesc_t> operation;
    Shared<cublasLtMatrixLayout_t> a, b, c;
  };

  Matmul Describe(const testbed::Product& product, const CublasCall& terms) const {
    const auto layout = [&](testbed::Role role, cudaDataType type) {
      const testbed::Storage stored = StorageOf(product.call, role);
      return Make(api_.cublasLtMatrixLayoutCreate, api_.cublasLtMatrixLayoutDestroy, type,
                  stored.line_length, stored.lines,
                  static_cast<std::int64_t>(MatrixOf(product.call, role).ld));
    };
    Matmul matmul{Make(api_.cublasLtMatmulDescCreate, api_.cublasLtMatmulDescDestroy, terms.compute,
                       terms.scalar),
                  layout(testbed::Role::kA, terms.input), layout(testbed::Role::kB, terms.input),
                  layout(testbed::Role::kC, terms.output)};
    const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
      CheckCublas(api_.cublasLtMatmulDescSetAttribute(matmul.operation.get(), attribute, &value,
                                                      sizeof(value)),
                  "cublasLtMatmulDescSetAttribute");
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, static_cast<std::int32_t>(terms.transpose_a));
    set(CUBLASLT_MATMUL_DESC_TRANSB, static_cast<std::int32_t>(terms.transpose_b));
    set(CUBLASLT_MATMUL_DESC_EPILOGUE, EpilogueOf(product.epilogue));
    if (product.epilogue.bias != Bias::kNone)
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, arena().bias());
    return matmul;
  }

  cublasLtMatmulAlgo_t ChooseAlgorithm(const Matmul& matmul) const {
    const auto preference =
        Make(api_.cublasLtMatmulPreferenceCreate, api_.cublasLtMatmulPreferenceDestroy);
    CheckCublas(api_.cublasLtMatmulPreferenceSetAttribute(
                    preference.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &kWorkspaceBytes,
                    sizeof(kWorkspaceBytes)),
                "cublasLtMatmulPreferenceSetAttribute");
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    CheckCublas(api_.cublasLtMatmulAlgoGetHeuristic(
                    handle_.get(), matmul.operation.get(), matmul.a.get(), matmul.b.get(),
                    matmul.c.get(), matmul.c.get(), preference.get(), 1, &best, &found),
                "cublasLtMatmulAlgoGetHeuristic");
    if (found == 0) throw std::runtime_error("not supported");
    return best.algo;
  }

  LtApi api_;
  Shared<cublasLtHandle_t> handle_;
  std::unique_ptr<Buffer> workspace_;
};

}  // namespace

std::unique_ptr<Engine> MakeCublasLt(std::shared_ptr<Arena> arena, const Allocate& allocate) {
  return std::make_unique<CublasLt>(std::move(arena), allocate);
}

}  // namespace clgemm::bench
