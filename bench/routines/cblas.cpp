// The two libraries with CBLAS's interface: OpenBLAS, and clgemm's BLAS front.
#include <array>
#include <utility>

#include "bench/engines/peer_library.hpp"
#include "bench/routines/contestant.hpp"
#include "library/platform/files.hpp"

namespace clgemm::bench {
namespace {

template <typename T>
void CallCblas(const PeerLibrary& library, const SquareCall& call) {
  constexpr int kColumns = kCblasColumnMajor;
  constexpr int kPlain = 111;
  constexpr int kLower = 122;
  constexpr int kNonUnit = 131;
  constexpr int kLeft = 141;
  const auto run = [&](const char* name, auto... arguments) {
    const std::string prefix = sizeof(T) == 4 ? "cblas_s" : "cblas_d";
    library.Get<void(decltype(arguments)...)>(prefix + name)(arguments...);
  };
  const auto n = static_cast<int>(call.n);
  void* const a = call.AddressOfA();
  switch (call.routine) {
    case BlasRoutine::kGemm:
      return run("gemm", kColumns, kPlain, kPlain, n, n, n, T{1}, a, n, call.b, n, T{0}, call.c, n);
    case BlasRoutine::kGemv:
      return run("gemv", kColumns, kPlain, n, n, T{1}, a, n, call.b, 1, T{0}, call.c, 1);
    case BlasRoutine::kSyrk:
      return run("syrk", kColumns, kLower, kPlain, n, n, T{1}, a, n, T{0}, call.c, n);
    case BlasRoutine::kSymm:
      return run("symm", kColumns, kLeft, kLower, n, n, T{1}, a, n, call.b, n, T{0}, call.c, n);
    default:
      return run(call.routine == BlasRoutine::kTrmm ? "trmm" : "trsm", kColumns, kLeft, kLower,
                 kPlain, kNonUnit, n, n, T{1}, a, n, call.c, n);
  }
}

Contestant CblasContestant(std::string_view name, const PeerLibrary& library) {
  return {name, HostMemory(), [library](const SquareCall& call) {
            (call.type == DataType::kFloat ? CallCblas<float> : CallCblas<double>)(library, call);
          }};
}

}  // namespace

Contestant OpenBlasRoutines() {
  return CblasContestant(kOpenBlas, {{"libopenblas.so.0", "libopenblas.so", "libopenblas.dll"},
                                     "openblas_get_corename"});
}

Contestant BlasFront(const OpenClSite& site) {
  const std::string prefix =
      platform::ParentFolder(platform::ParentFolder(platform::ExecutablePath()));
  const std::string file = "/clgemm/libclgemm-cblas.so";
  Contestant front = CblasContestant(
      kClgemm,
      {{prefix + "/lib" + file, prefix + "/" CLGEMM_LIBRARY_FOLDER + file}, "cblas_dgemm"});

  // The front reads these at its first call. Processes that are started later must not see them.
  using Variable = std::pair<std::string, std::optional<std::string>>;
  std::array variables = {Variable{"CLGEMM_CBLAS_THRESHOLD", "0"}, Variable{"CLGEMM_STRICT", "1"},
                          Variable{"CLGEMM_DEVICE", site.device.traits.name}};
  const auto exchange = [&] {
    for (auto& [name, value] : variables) {
      platform::SetEnv(name, std::exchange(value, platform::GetEnv(name)));
    }
  };
  exchange();
  std::array<float, 3> numbers{};
  front.run({BlasRoutine::kGemm, DataType::kFloat, 1, numbers.data(), 0, &numbers[1], &numbers[2]});
  exchange();
  return front;
}

}  // namespace clgemm::bench
