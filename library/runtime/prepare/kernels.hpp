// The kernels that have been built on one device of one context.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "library/runtime/prepare/compiler.hpp"

namespace clgemm::runtime {

/// One kernel for each launch of some plans, in order.
using KernelList = std::vector<std::shared_ptr<CompiledKernel>>;

/// Thread-safe.
class Kernels {
 public:
  /// Proofs may run in a private context, where a fault harms none of the program's work.
  enum class Context { kCallers, kPrivate };

  Kernels(const opencl::Place& place, Compiler& compiler, Context context = Context::kCallers);

  const opencl::Place& Place() const { return place_; }
  bool HasPrivateContext() const { return context_ == Context::kPrivate; }
  Compiler& GetCompiler() const { return compiler_; }

  /// Builds those that are missing, in parallel. Throws as Compiler::Compile does.
  KernelList For(std::span<const autogemm::Plan> plans, PastFailures past);

  /// Whether For has given this kernel before.
  bool Has(const autogemm::KernelSpec& spec);

  /// Drops kernels and their binaries, so that they are built from source again.
  void Forget(std::span<const autogemm::KernelSpec> specs, const KernelList& kernels);

 private:
  struct Entry {
    std::mutex building;
    std::shared_ptr<CompiledKernel> kernel;
  };

  std::shared_ptr<Entry> EntryFor(const autogemm::KernelSpec& spec);

  const opencl::Place place_;
  Compiler& compiler_;
  const Context context_;
  std::mutex mutex_;
  BoundedCache<autogemm::KernelSpec, std::shared_ptr<Entry>, autogemm::KernelSpecHash> entries_;
};

}  // namespace clgemm::runtime
