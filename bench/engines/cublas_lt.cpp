// cuBLASLt: the first choices of its heuristic, made once for each shape. It is the peer for fused
// epilogues and FP8, and cuBLAS's other ways for the rest.
#include <cublasLt.h>
#include <fmt/core.h>

#include <cstdint>
#include <type_traits>

#include "bench/engines/cuda.hpp"

namespace clgemm::bench {
namespace {

/// What NVIDIA recommends for Hopper.
constexpr std::uint64_t kWorkspaceBytes = std::uint64_t{32} << 20;

constexpr int kHeuristics = 6;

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
  CLGEMM_IMPORT(library, cublasLtMatrixLayoutSetAttribute);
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
  if (epilogue.activation == Activation::kGelu || epilogue.activation == Activation::kGeluTanh)
    flags |= CUBLASLT_EPILOGUE_GELU;
  return flags;
}

/// It takes scales for FP8 alone, only for rows and columns together, and from CUDA 12.9 on.
bool TakesScales(const testbed::Product& product) {
  const Epilogue& epilogue = product.epilogue;
  if (!epilogue.row_scales && !epilogue.column_scales) return true;
  return CUBLAS_VERSION >= 120900 && epilogue.row_scales && epilogue.column_scales &&
         autogemm::IsFloat8(product.call.input);
}

class CublasLt final : public Engine {
 public:
  CublasLt(std::shared_ptr<Arena> arena, const Allocate& allocate)
      : Engine({std::string(kCublasLt),
                fmt::format("the best of {} heuristics, 32 MiB of workspace", kHeuristics)},
               std::move(arena)),
        handle_(Make(api_.cublasLtCreate, api_.cublasLtDestroy)),
        workspace_(allocate(kWorkspaceBytes)) {}

  bool Takes(const Workload& workload) const override {
    const Epilogue& epilogue = workload.product.epilogue;
    return (!workload.EpilogueText().empty() || autogemm::IsFloat8(workload.product.call.input)) &&
           TakesScales(workload.product) && epilogue.bias != Bias::kPerColumn &&
           epilogue.activation != Activation::kSilu && !workload.product.call.b_type &&
           workload.product.call.batch_count == 1 && !workload.product.HasGroups();
  }

  Invoke Bind(const testbed::Product& product) const override {
    const CublasCall terms(product);
    const Matmul matmul = Describe(product, terms);
    const auto algorithms = ChooseAlgorithms(matmul, 1);
    if (algorithms.empty()) throw std::runtime_error("not supported");
    return Bound(terms, matmul, algorithms.front());
  }

  // These include the first, which for cuBLAS is another way.
  std::vector<Way> OtherWays(const testbed::Product& product) const override {
    const CublasCall terms(product);
    const Matmul matmul = Describe(product, terms);
    std::vector<Way> ways;
    for (const cublasLtMatmulAlgo_t& algorithm : ChooseAlgorithms(matmul, kHeuristics)) {
      ways.push_back({fmt::format("cuBLASLt's heuristic {}", ways.size() + 1),
                      Bound(terms, matmul, algorithm)});
    }
    return ways;
  }

  void Finish() const override { FinishCuda(); }

  double Slack(const testbed::Product& product) const override { return CublasSlack(product); }

 private:
  struct Matmul {
    Shared<cublasLtMatmulDesc_t> operation;
    Shared<cublasLtMatrixLayout_t> a, b, c, d;
    void* addend;  ///< Null if C is D.
  };

  Invoke Bound(const CublasCall& terms, const Matmul& matmul,
               const cublasLtMatmulAlgo_t& algorithm) const {
    return [this, terms, matmul, algorithm, a = arena().a(), b = arena().b(),
            c = arena().c()](const Offsets& at) {
      void* const output = Advance(c, at.c, terms.output_size);
      CheckCublas(api_.cublasLtMatmul(
                      handle_.get(), matmul.operation.get(), terms.alpha.data(),
                      Advance(a, at.a, terms.input_size), matmul.a.get(),
                      Advance(b, at.b, terms.input_size), matmul.b.get(), terms.beta.data(),
                      matmul.addend != nullptr ? matmul.addend : output, matmul.c.get(), output,
                      matmul.d.get(), &algorithm, workspace_->Handle(), kWorkspaceBytes, nullptr),
                  "cublasLtMatmul");
    };
  }

  Matmul Describe(const testbed::Product& product, const CublasCall& terms) const {
    const auto layout = [&](testbed::Role role, cudaDataType type) {
      const testbed::Storage stored = StorageOf(product.call, role);
      const Matrix<void>& matrix = MatrixOf(product.call, role);
      auto made = Make(api_.cublasLtMatrixLayoutCreate, api_.cublasLtMatrixLayoutDestroy, type,
                       stored.line_length, stored.lines, static_cast<std::int64_t>(matrix.ld));
      const auto set = [&](cublasLtMatrixLayoutAttribute_t attribute, auto value) {
        CheckCublas(
            api_.cublasLtMatrixLayoutSetAttribute(made.get(), attribute, &value, sizeof(value)),
            "cublasLtMatrixLayoutSetAttribute");
      };
      if (product.call.batch_count > 1) {
        set(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
            static_cast<std::int32_t>(product.call.batch_count));
        set(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, static_cast<std::int64_t>(matrix.stride));
      }
      return made;
    };
    Matmul matmul{Make(api_.cublasLtMatmulDescCreate, api_.cublasLtMatmulDescDestroy, terms.compute,
                       terms.scalar),
                  layout(testbed::Role::kA, terms.input),
                  layout(testbed::Role::kB, terms.input),
                  layout(product.call.d ? testbed::Role::kAddend : testbed::Role::kC, terms.output),
                  layout(testbed::Role::kC, terms.output),
                  product.call.d
                      ? Advance(arena().addend(), product.call.c.offset, terms.output_size)
                      : nullptr};
    const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
      CheckCublas(api_.cublasLtMatmulDescSetAttribute(matmul.operation.get(), attribute, &value,
                                                      sizeof(value)),
                  "cublasLtMatmulDescSetAttribute");
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, static_cast<std::int32_t>(terms.transpose_a));
    set(CUBLASLT_MATMUL_DESC_TRANSB, static_cast<std::int32_t>(terms.transpose_b));
    // Its value for no epilogue is the default, and is not 0.
    if (EpilogueOf(product.epilogue) != 0)
      set(CUBLASLT_MATMUL_DESC_EPILOGUE, EpilogueOf(product.epilogue));
    if (product.epilogue.bias != Bias::kNone)
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, arena().bias());
    if (product.epilogue.bias_type == DataType::kFloat)
      set(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, static_cast<std::int32_t>(CUDA_R_32F));
#if CUBLAS_VERSION >= 120900
    if (product.epilogue.row_scales) {
      const auto by_lines = static_cast<std::int32_t>(CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
      set(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, by_lines);
      set(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, by_lines);
      set(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, arena().row_scales());
      set(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, arena().column_scales());
    }
#endif
    return matmul;
  }

  // Empty if it does not take the problem.
  std::vector<cublasLtMatmulAlgo_t> ChooseAlgorithms(const Matmul& matmul, int most) const {
    const auto preference =
        Make(api_.cublasLtMatmulPreferenceCreate, api_.cublasLtMatmulPreferenceDestroy);
    CheckCublas(api_.cublasLtMatmulPreferenceSetAttribute(
                    preference.get(), CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &kWorkspaceBytes,
                    sizeof(kWorkspaceBytes)),
                "cublasLtMatmulPreferenceSetAttribute");
    std::vector<cublasLtMatmulHeuristicResult_t> results(static_cast<std::size_t>(most));
    int found = 0;
    const cublasStatus_t status = api_.cublasLtMatmulAlgoGetHeuristic(
        handle_.get(), matmul.operation.get(), matmul.a.get(), matmul.b.get(), matmul.c.get(),
        matmul.d.get(), preference.get(), most, results.data(), &found);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) return {};
    CheckCublas(status, "cublasLtMatmulAlgoGetHeuristic");
    results.resize(static_cast<std::size_t>(found));
    std::vector<cublasLtMatmulAlgo_t> algorithms;
    for (const cublasLtMatmulHeuristicResult_t& result : results) {
      if (result.state == CUBLAS_STATUS_SUCCESS) algorithms.push_back(result.algo);
    }
    return algorithms;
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
