// The steps of one call on their way to the queue, each after the one before.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "autogemm/routines/kernels.hpp"
#include "library/routines/view.hpp"
#include "library/runtime/session.hpp"
#include "library/runtime/support/settings.hpp"

namespace clgemm::routines {

class Sequence;

/// Memory from the context's pool, which goes back when this is destroyed.
class Scratch {
 public:
  Scratch(const Sequence& sequence, runtime::ScratchPool& pool,
          const runtime::ScratchPool::Need& need);
  ~Scratch();

  View view;  ///< Its buffer is null if the pool had no room.

 private:
  const Sequence& sequence_;
  runtime::ScratchPool::Lease lease_;
};

/// A step whose output is empty does nothing. Steps throw clgemm::Error.
class Sequence {
 public:
  /// The arguments outlive it. Errors name the `routine`.
  Sequence(runtime::Session& session, const runtime::Settings& settings, cl_command_queue queue,
           const char* routine, DataType type, const Options& options);

  const autogemm::DeviceTraits& Device() const { return session_.Traits(); }
  bool IsComplex() const { return autogemm::IsComplex(type_); }
  int LargestTriangle() const { return kernels_.LargestTriangle(); }

  /// Room for a plain matrix or batch with the sizes and the layout of `like`. Null if there is
  /// none, which no routine may fail for.
  std::unique_ptr<Scratch> Borrow(const View& like);

  /// C = alpha * A * B + beta * C, for any views. Those that GEMM takes are far faster.
  void Multiply(AnyScalar alpha, const View& a, const View& b, AnyScalar beta, const View& c);

  /// C = alpha * A + beta * C. A is read even if alpha is 0.
  void Add(AnyScalar alpha, const View& a, AnyScalar beta, const View& c);
  void Copy(const View& from, const View& to) { Add(1, from, 0, to); }
  void Scale(AnyScalar beta, const View& c);
  void Swap(const View& x, const View& y);

  void Reduce(autogemm::Reduction reduction, const View& x, const View& y, const View& result,
              std::int64_t first_index = 0);

  /// A has at most LargestTriangle() rows.
  void ApplyTriangle(autogemm::Triangular operation, AnyScalar alpha, const View& a, const View& b);

  /// Hands the caller its event, if it asked for one.
  void Finish();

  /// That of the latest step; null if the queue is trusted to keep the order, or a step has failed.
  cl_event LastEvent() const { return last_event_.get(); }

 private:
  /// Makes a plan with the kernels that it is given, and with scratch only if it is allowed to.
  using Planner = std::function<autogemm::Plan(const autogemm::RoutineKernels&, bool with_scratch)>;

  struct Operands {
    View a;
    View b;
    View c;

    /// Of the same sum or product, transposed.
    Operands Transposed(bool is_product) const;
  };

  std::optional<Call> AsGemm(const Operands& operands) const;
  void LaunchElementwise(autogemm::Elementwise operation, AnyScalar alpha, AnyScalar beta,
                         Operands operands);
  void Launch(AnyScalar alpha, AnyScalar beta, const Operands& operands, const Planner& planner);
  void Step(const View& output, const std::function<void(const Options&)>& enqueue);

  runtime::Session& session_;
  const runtime::Settings& settings_;
  cl_command_queue queue_;
  const char* routine_;
  DataType type_;
  cl_event* callers_event_;
  autogemm::RoutineKernels kernels_;
  Options next_;  ///< Of the next step.
  const bool in_order_;
  /// Each step waits for the event of the one before. As within a product, a caller that uses
  /// events gets that on any queue, so that a failure is sure to reach its event.
  const bool chained_;
  int steps_ = 0;
  bool output_modified_ = false;
  opencl::Event last_event_;
};

}  // namespace clgemm::routines
