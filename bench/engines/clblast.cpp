// CLBlast, on the same queue and buffers as clgemm. On an H100 it gets the parameters that its own
// tuner found there.
#include <fmt/core.h>

#include <sstream>

#include "bench/engines/engine.hpp"
#include "bench/engines/peer_library.hpp"

namespace clgemm::bench {
namespace {

using std::size_t;

// From clblast_c.h, with its enumerations as int.
template <typename Scalar>
using GemmFunction = int(int, int, int, size_t, size_t, size_t, Scalar, cl_mem, size_t, size_t,
                         cl_mem, size_t, size_t, Scalar, cl_mem, size_t, size_t, cl_command_queue*,
                         cl_event*);
template <typename Scalar>
using BatchedFunction = int(int, int, int, size_t, size_t, size_t, Scalar, cl_mem, size_t, size_t,
                            size_t, cl_mem, size_t, size_t, size_t, Scalar, cl_mem, size_t, size_t,
                            size_t, size_t, cl_command_queue*, cl_event*);
using OverrideFunction = int(cl_device_id, const char*, int, size_t, const char**, const size_t*);

void Check(int status) {
  if (status != 0) throw std::runtime_error(fmt::format("CLBlast returned {}", status));
}

/// Each line of the file that starts with S is "S <kernel> <name>=<value>...", for float.
void OverrideParameters(const PeerLibrary& library, cl_device_id device, std::string_view file) {
  constexpr int kSinglePrecision = 32;
  std::istringstream lines{std::string(file)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("S ")) continue;
    std::istringstream words(line.substr(2));
    std::string kernel;
    words >> kernel;
    std::vector<std::string> names;
    std::vector<size_t> values;
    for (std::string word; words >> word;) {
      names.push_back(word.substr(0, word.find('=')));
      values.push_back(std::stoul(word.substr(word.find('=') + 1)));
    }
    std::vector<const char*> pointers;
    for (const std::string& name : names) pointers.push_back(name.c_str());
    Check(library.Get<OverrideFunction>("CLBlastOverrideParameters")(
        device, kernel.c_str(), kSinglePrecision, names.size(), pointers.data(), values.data()));
  }
}

class Clblast final : public OpenClEngine {
 public:
  Clblast(const OpenClSite& site, PeerLibrary library, const std::string& description)
      : OpenClEngine({std::string(kClblast), description}, site), library_(std::move(library)) {}

  bool Takes(const Workload& workload) const override {
    return IsPlainBlas(workload) && !workload.product.HasGroups() &&
           workload.product.mode == MathMode::kFp32;
  }

  Invoke Bind(const testbed::Product& product) const override {
    const Call& call = product.call;
    if (call.input == DataType::kFloat) return BindAs<float>(call, "CLBlastSgemm");
    if (call.input == DataType::kDouble) return BindAs<double>(call, "CLBlastDgemm");
    if (call.input == DataType::kComplexFloat) return BindAs<cl_float2>(call, "CLBlastCgemm");
    return BindAs<cl_double2>(call, "CLBlastZgemm");
  }

 private:
  template <typename Scalar>
  Invoke BindAs(const Call& call, const std::string& name) const {
    auto* const gemm = library_.Get<GemmFunction<Scalar>>(name);
    auto* const batched = library_.Get<BatchedFunction<Scalar>>(name + "StridedBatched");
    auto* const a = static_cast<cl_mem>(arena().a());
    auto* const b = static_cast<cl_mem>(arena().b());
    auto* const c = static_cast<cl_mem>(arena().c());
    const int transpose_a = CblasTranspose(call.transpose_a);
    const int transpose_b = CblasTranspose(call.transpose_b);
    const auto alpha = ScalarAs<Scalar>(call, call.alpha);
    const auto beta = ScalarAs<Scalar>(call, call.beta);
    return [=, queue = queue()](const Offsets& at) mutable {
      Check(
          call.batch_count == 1
              ? gemm(kCblasColumnMajor, transpose_a, transpose_b, call.m, call.n, call.k, alpha, a,
                     at.a, call.a.ld, b, at.b, call.b.ld, beta, c, at.c, call.c.ld, &queue, nullptr)
              : batched(kCblasColumnMajor, transpose_a, transpose_b, call.m, call.n, call.k, alpha,
                        a, at.a, call.a.ld, call.a.stride, b, at.b, call.b.ld, call.b.stride, beta,
                        c, at.c, call.c.ld, call.c.stride, call.batch_count, &queue, nullptr));
    };
  }

  PeerLibrary library_;
};

}  // namespace

void AddClblast(const OpenClSite& site, Engines& engines) {
  const PeerLibrary library({"libclblast.so.1", "libclblast.so", "libclblast.dylib", "clblast.dll"},
                            "CLBlastSgemm");
  const bool tuned =
      site.device.traits.architecture == "sm_90" || HidesItsMaker(site.device.traits);
  if (tuned) OverrideParameters(library, site.device.id, BuiltInFile("peers/clblast-h100.txt"));
  engines.push_back(std::make_unique<Clblast>(
      site, library, tuned ? "float tuned for the H100, other types as shipped" : "as shipped"));
}

}  // namespace clgemm::bench
