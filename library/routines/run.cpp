#include "library/routines/run.hpp"

#include <fmt/core.h>

#include <array>

#include "library/routines/levels.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::routines {
namespace {

struct Definition {
  const char* name;
  void (*enqueue)(const Arguments&, Sequence&);
};

// In the order of Routine.
constexpr auto kDefinitions = std::to_array<Definition>({
    {"SWAP", SwapVectors},
    {"SCAL", ScaleVector},
    {"COPY", CopyVector},
    {"AXPY", AddVector},
    {"DOT", DotProduct},
    {"DOTC", DotProduct},
    {"NRM2", ReduceVector},
    {"ASUM", ReduceVector},
    {"IAMAX", ReduceVector},
    {"IAMIN", ReduceVector},
    {"GEMV", MatrixTimesVector},
    {"SYMV", SymmetricTimesVector},
    {"HEMV", SymmetricTimesVector},
    {"TRSV", SolveForVector},
    {"GER", RankOneUpdate},
    {"GERC", RankOneUpdate},
    {"GEMMT", TriangleOfProduct},
    {"SYMM", SymmetricTimesMatrix},
    {"HEMM", SymmetricTimesMatrix},
    {"SYRK", RankKUpdate},
    {"HERK", RankKUpdate},
    {"SYR2K", RankTwoKUpdate},
    {"HER2K", RankTwoKUpdate},
    {"TRMM", TriangleOnMatrix},
    {"TRSM", TriangleOnMatrix},
});

}  // namespace

void Run(cl_command_queue queue, const RoutineCall& call, const Options& options) {
  const runtime::Settings& settings = runtime::CurrentSettings();
  const std::shared_ptr<runtime::Session> session = runtime::SessionOf(queue);
  runtime::CheckEnumerator(call.routine, kDefinitions, "routine");
  const Definition& definition = kDefinitions[static_cast<std::size_t>(call.routine)];
  const Arguments arguments(call, options, session->place.context);
  runtime::CheckPrecision(session->Traits(), call.type);

  Sequence sequence(*session, settings, queue, definition.name, call.type, options);
  definition.enqueue(arguments, sequence);
  sequence.Finish();
  if (runtime::IsLogged(LogLevel::kDebug)) {
    runtime::Log(LogLevel::kDebug, fmt::format("the routine {} was enqueued for {}",
                                               definition.name, autogemm::NameOf(call.type)));
  }
}

}  // namespace clgemm::routines
