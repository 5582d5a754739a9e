// cuBLAS's call for groups of different sizes, which came with CUDA 12.5.
#include <algorithm>
#include <iterator>
#include <map>
#include <span>
#include <vector>

#include "bench/engines/cuda.hpp"

namespace clgemm::bench {
namespace {

using GroupedEx = cublasStatus_t(cublasHandle_t, const cublasOperation_t*, const cublasOperation_t*,
                                 const int*, const int*, const int*, const void*,
                                 const void* const*, cudaDataType, const int*, const void* const*,
                                 cudaDataType, const int*, const void*, void* const*, cudaDataType,
                                 const int*, int, const int*, cublasComputeType_t);
#if CUBLAS_VERSION >= 120500
static_assert(sizeof(static_cast<GroupedEx*>(cublasGemmGroupedBatchedEx)) > 0);
#endif

// Its arguments, which are column-major and have a value for each group.
class GroupedCall {
 public:
  GroupedCall(const testbed::Product& product, const Arena& arena, Allocate allocate)
      : terms_(InColumns(product)),
        swapped_(product.call.layout == Layout::kRowMajor),
        arena_(arena),
        allocate_(std::move(allocate)) {
    const auto scalar_size = autogemm::SizeOf(autogemm::AccumulatorOf(product.call.output));
    for (const testbed::Product& group : GroupsOf(product)) {
      offsets_.push_back(OffsetsOf(group.call));
      const Call call = InColumns(group).call;
      for (const auto& [list, value] : {std::pair{&m_, call.m},
                                        {&n_, call.n},
                                        {&k_, call.k},
                                        {&lda_, call.a.ld},
                                        {&ldb_, call.b.ld},
                                        {&ldc_, call.c.ld},
                                        {&sizes_, 1}}) {
        list->push_back(static_cast<int>(value));
      }
      transpose_a_.push_back(terms_.transpose_a);
      transpose_b_.push_back(terms_.transpose_b);
      std::copy_n(terms_.alpha.begin(), scalar_size, std::back_inserter(alpha_));
      std::copy_n(terms_.beta.begin(), scalar_size, std::back_inserter(beta_));
    }
  }

  void Enqueue(GroupedEx* grouped, cublasHandle_t handle, const Offsets& at) {
    const auto count = static_cast<int>(offsets_.size());
    void* const* a = static_cast<void* const*>(PointersAt(at).Handle());
    void* const* b = a + count;
    void* const* const c = b + count;
    if (swapped_) std::swap(a, b);
    CheckCublas(
        grouped(handle, transpose_a_.data(), transpose_b_.data(), m_.data(), n_.data(), k_.data(),
                alpha_.data(), a, terms_.input, lda_.data(), b, terms_.input, ldb_.data(),
                beta_.data(), c, terms_.output, ldc_.data(), count, sizes_.data(), terms_.compute),
        "cublasGemmGroupedBatchedEx");
  }

 private:
  // Every group's A, then B, then C. They lie on the device, and are sent once for each set of
  // operands.
  const Buffer& PointersAt(const Offsets& at) {
    std::unique_ptr<Buffer>& buffer = pointers_[at.c];
    if (buffer != nullptr) return *buffer;
    std::vector<void*> pointers;
    for (const Offsets& own : offsets_)
      pointers.push_back(Advance(arena_.a(), at.a + own.a, terms_.input_size));
    for (const Offsets& own : offsets_)
      pointers.push_back(Advance(arena_.b(), at.b + own.b, terms_.input_size));
    for (const Offsets& own : offsets_)
      pointers.push_back(Advance(arena_.c(), at.c + own.c, terms_.output_size));
    const std::span bytes = std::as_bytes(std::span(pointers));
    buffer = allocate_(bytes.size());
    buffer->WriteStart(bytes);
    return *buffer;
  }

  CublasCall terms_;
  bool swapped_;
  const Arena& arena_;
  Allocate allocate_;
  std::vector<Offsets> offsets_;
  std::vector<int> m_, n_, k_, lda_, ldb_, ldc_, sizes_;
  std::vector<cublasOperation_t> transpose_a_, transpose_b_;
  std::vector<std::byte> alpha_, beta_;
  std::map<std::size_t, std::unique_ptr<Buffer>> pointers_;
};

}  // namespace

Way BindCublasGroups(const PeerLibrary& cublas, cublasHandle_t handle,
                     const testbed::Product& product, const Arena& arena,
                     const Allocate& allocate) {
  constexpr const char* kName = "cublasGemmGroupedBatchedEx";
  return {kName, [grouped = cublas.Get<GroupedEx>(kName), handle,
                  call = std::make_shared<GroupedCall>(product, arena, allocate)](
                     const Offsets& at) { call->Enqueue(grouped, handle, at); }};
}

}  // namespace clgemm::bench
