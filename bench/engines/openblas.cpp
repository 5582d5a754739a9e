// OpenBLAS on host memory, with as many threads as the OpenCL device has compute units.
#include <fmt/core.h>

#include <array>
#include <complex>
#include <type_traits>

#include "bench/engines/engine.hpp"
#include "bench/engines/peer_library.hpp"

namespace clgemm::bench {
namespace {

// From cblas.h, where real scalars are passed by value and complex ones by address.
template <typename T>
auto Passed(const T& scalar) {
  if constexpr (std::is_floating_point_v<T>) {
    return scalar;
  } else {
    return static_cast<const void*>(&scalar);
  }
}

template <typename Scalar>
using CblasGemm = void(int, int, int, int, int, int, Scalar, const void*, int, const void*, int,
                       Scalar, void*, int);

class OpenBlas final : public Engine {
 public:
  OpenBlas(PeerLibrary library, const std::string& description)
      : Engine({std::string(kOpenBlas), description}, std::make_shared<Arena>(HostMemory())),
        library_(std::move(library)) {}

  bool Takes(const Workload& workload) const override { return IsPlainBlas(workload); }

  Invoke Bind(const testbed::Product& product) const override {
    if (product.HasGroups()) return BindEachGroup(*this, product);
    const Call& call = product.call;
    if (call.input == DataType::kFloat && call.n == 1 && call.batch_count == 1 &&
        call.layout == Layout::kColumnMajor)
      return BindGemv(call);
    if (call.input == DataType::kFloat) return BindAs<float>(call, "cblas_sgemm");
    if (call.input == DataType::kDouble) return BindAs<double>(call, "cblas_dgemm");
    if (call.input == DataType::kComplexFloat) {
      return BindAs<std::complex<float>>(call, "cblas_cgemm");
    }
    return BindAs<std::complex<double>>(call, "cblas_zgemm");
  }

 private:
  /// OpenBLAS's SGEMM would pack A first.
  Invoke BindGemv(const Call& call) const {
    auto* const gemv = library_.Get<void(int, int, int, int, float, const void*, int, const void*,
                                         int, float, void*, int)>("cblas_sgemv");
    const testbed::Storage stored = StorageOf(call, testbed::Role::kA);
    const int b_step = call.transpose_b == Transpose::kNo ? 1 : static_cast<int>(call.b.ld);
    return [=, a = arena().a(), b = arena().b(), c = arena().c()](const Offsets& at) {
      gemv(kCblasColumnMajor, CblasTranspose(call.transpose_a),
           static_cast<int>(stored.line_length), static_cast<int>(stored.lines),
           static_cast<float>(call.alpha.real()), Advance(a, at.a, sizeof(float)),
           static_cast<int>(call.a.ld), Advance(b, at.b, sizeof(float)), b_step,
           static_cast<float>(call.beta.real()), Advance(c, at.c, sizeof(float)), 1);
    };
  }

  /// OpenBLAS has no strided batches, so a batch is a loop, as in its users' programs.
  template <typename Scalar>
  Invoke BindAs(const Call& call, const std::string& name) const {
    auto* const gemm = library_.Get<CblasGemm<decltype(Passed(Scalar{}))>>(name);
    const auto size = static_cast<std::size_t>(autogemm::SizeOf(call.input));
    const auto alpha = ScalarAs<Scalar>(call, call.alpha);
    const auto beta = ScalarAs<Scalar>(call, call.beta);
    return [=, a = arena().a(), b = arena().b(), c = arena().c()](const Offsets& at) {
      for (std::size_t item = 0; item < call.batch_count; ++item) {
        gemm(CblasLayout(call.layout), CblasTranspose(call.transpose_a),
             CblasTranspose(call.transpose_b), static_cast<int>(call.m), static_cast<int>(call.n),
             static_cast<int>(call.k), Passed(alpha), Advance(a, at.a + item * call.a.stride, size),
             static_cast<int>(call.a.ld), Advance(b, at.b + item * call.b.stride, size),
             static_cast<int>(call.b.ld), Passed(beta),
             Advance(c, at.c + item * call.c.stride, size), static_cast<int>(call.c.ld));
      }
    };
  }

  PeerLibrary library_;
};

/// OpenBLAS falls back to old kernels on a processor that is newer than it is, and is then no fair
/// peer.
std::string CoreWarning(const std::string& core, const autogemm::DeviceTraits& device) {
  const bool avx512 = core == "SkylakeX" || core == "Cooperlake" || core == "SapphireRapids";
  if (device.architecture == "cpu-avx512" && !avx512) {
    return "; NOT ITS BEST, set OPENBLAS_CORETYPE=SkylakeX";
  }
  if (device.architecture == "cpu-avx2" && !avx512 && core != "Haswell" && core != "Zen") {
    return "; NOT ITS BEST, set OPENBLAS_CORETYPE=Haswell";
  }
  return "";
}

}  // namespace

void AddOpenBlas(const OpenClSite& site, Engines& engines) {
  const PeerLibrary library(
      {"libopenblas.so.0", "libopenblas.so", "libopenblas.dylib", "libopenblas.dll"},
      "openblas_get_corename");
  library.Get<void(int)>("openblas_set_num_threads")(site.device.traits.compute_units);
  const std::string config = library.Get<char*()>("openblas_get_config")();
  const std::string core = library.Get<char*()>("openblas_get_corename")();
  // The configuration starts with "OpenBLAS <version> ".
  const std::size_t start = config.find(' ') + 1;
  engines.push_back(std::make_unique<OpenBlas>(
      library, fmt::format("{}, {} threads, {} kernels{}",
                           config.substr(start, config.find(' ', start) - start),
                           library.Get<int()>("openblas_get_num_threads")(), core,
                           CoreWarning(core, site.device.traits))));
}

}  // namespace clgemm::bench
