// One implementation of GEMM under measurement. Each peer has an adapter in this folder.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "bench/arena.hpp"
#include "bench/result.hpp"
#include "library/opencl/devices.hpp"
#include "library/opencl/status.hpp"

namespace clgemm::bench {

/// The device under test, and the operands that all OpenCL engines share.
struct OpenClSite {
  opencl::Device device;
  cl_command_queue queue = nullptr;
  std::shared_ptr<Arena> arena;
};

/// Starts one call on the operands at these offsets. Engine::Finish waits for it.
using Invoke = std::function<void(const Offsets&)>;

/// One of several ways in which an engine can make a call.
struct Way {
  std::string name;
  Invoke invoke;
};

/// Failures are thrown as any std::exception.
class Engine {
 public:
  Engine(EngineInfo info, std::shared_ptr<Arena> arena)
      : info_(std::move(info)), arena_(std::move(arena)) {}
  virtual ~Engine() = default;

  const EngineInfo& info() const { return info_; }
  Arena& arena() const { return *arena_; }

  /// False if the engine has no such operation, which then needs no remark.
  virtual bool Takes(const Workload& workload) const = 0;

  /// Compiles ahead of time. Called from several threads.
  virtual void Prepare(const testbed::Product& /*product*/) const {}

  /// Called after the arena is loaded. Whatever a program would do only once is done here.
  virtual Invoke Bind(const testbed::Product& product) const = 0;

  /// What a user who tunes would try besides Bind's way. A single product gets the fastest of them
  /// that is right; a program gets none.
  virtual std::vector<Way> OtherWays(const testbed::Product& /*product*/) const { return {}; }

  /// Returns when all calls that were started are complete.
  virtual void Finish() const {}

  virtual std::string Variant(const testbed::Product& /*product*/) const { return {}; }

  /// What the engine's documented shortcuts may add to the error of an element.
  virtual double Slack(const testbed::Product& /*product*/) const { return 0; }

 private:
  EngineInfo info_;
  std::shared_ptr<Arena> arena_;
};

using Engines = std::vector<std::unique_ptr<Engine>>;

/// An engine that works on the site's queue and operands.
class OpenClEngine : public Engine {
 public:
  OpenClEngine(EngineInfo info, const OpenClSite& site)
      : Engine(std::move(info), site.arena), queue_(site.queue) {}

  void Finish() const override { opencl::Check(clFinish(queue_), "clFinish"); }

 protected:
  cl_command_queue queue() const { return queue_; }

 private:
  cl_command_queue queue_;
};

/// `variant` is as Options::variant.
std::unique_ptr<Engine> MakeClgemm(const OpenClSite& site, const std::string& name,
                                   const std::string& variant);
std::unique_ptr<Engine> MakeEmptyKernel(const OpenClSite& site);

// These throw if the peer is not installed.
void AddClblast(const OpenClSite& site, Engines& engines);
void AddOpenBlas(const OpenClSite& site, Engines& engines);
/// Only in builds that found CUDA's headers. Adds cuBLASLt too.
void AddCublas(const OpenClSite& site, Engines& engines);

/// Whether the workload is one that the classic BLAS has: S, D, C or Z, without an epilogue.
inline bool IsPlainBlas(const Workload& workload) {
  return !workload.product.call.b_type && workload.product.call.input <= DataType::kComplexDouble &&
         workload.EpilogueText().empty();
}

/// The groups of a product that have rows, each as a product whose offsets count from the whole's.
inline std::vector<testbed::Product> GroupsOf(testbed::Product product) {
  for (const testbed::Role role : testbed::kRoles) MatrixOf(product.call, role).offset = 0;
  std::vector<testbed::Product> groups;
  for (std::size_t item = 0; item < product.call.batch_count; ++item) {
    if (testbed::Product part = PartOf(product, item); part.call.m > 0)
      groups.push_back(std::move(part));
  }
  return groups;
}

/// One call for each group. Unlike clgemm, the peer is told the counts on the host.
inline Invoke BindEachGroup(const Engine& engine, const testbed::Product& product) {
  std::vector<std::pair<Invoke, Offsets>> calls;
  for (const testbed::Product& group : GroupsOf(product))
    calls.emplace_back(engine.Bind(group), OffsetsOf(group.call));
  return [calls](const Offsets& at) {
    for (const auto& [invoke, own] : calls) invoke({at.a + own.a, at.b + own.b, at.c + own.c});
  };
}

// The numbers that CBLAS and CLBlast share.
inline constexpr int kCblasColumnMajor = 102;
inline int CblasLayout(Layout layout) { return 101 + static_cast<int>(layout); }
inline int CblasTranspose(Transpose transpose) { return 111 + static_cast<int>(transpose); }

/// One of a call's scalars in the peer's type, which is laid out as the call's own.
template <typename Scalar>
Scalar ScalarAs(const Call& call, AnyScalar value) {
  Scalar scalar{};
  autogemm::Encode(call.input, value, reinterpret_cast<std::byte*>(&scalar));
  return scalar;
}

inline void* Advance(void* address, std::size_t elements, std::size_t element_size) {
  return static_cast<std::byte*>(address) + elements * element_size;
}

}  // namespace clgemm::bench
