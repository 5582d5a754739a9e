#include "library/runtime/prepare/ladder.hpp"

#include <fmt/core.h>

#include "library/runtime/support/log.hpp"
#include "library/select/selection.hpp"

namespace clgemm::runtime {

constexpr std::size_t kLaddersPerSession = 4096;

const database::Tunings& KnownDevice::TuningsFor(const select::Demands& demands) {
  if (!demands.variant.empty() || demands.interim) return no_tunings_;
  const std::scoped_lock lock(mutex_);
  if (!tunings_) {
    tunings_ = database::LoadTunings(compiler.Device());
    for (const std::string& problem : tunings_->problems) Log(LogLevel::kWarning, problem);
  }
  return *tunings_;
}

Ladders::Ladders(const opencl::Place& place, std::shared_ptr<KnownDevice> known_device)
    : device(std::move(known_device)),
      kernels(place, device->compiler),
      ladders_(kLaddersPerSession) {}

// Leaves out what rarely tells two problems of one program apart.
std::size_t Ladders::KeyHash::operator()(KeyView key) const {
  const auto& [problem, demands] = key;
  const std::int64_t kind = static_cast<int>(problem.InputType()) * 16 +
                            static_cast<int>(problem.a.transpose) * 4 +
                            static_cast<int>(problem.b.transpose);
  const std::int64_t alignments = problem.a.offset * 256 + problem.b.offset * 16 + problem.c.offset;
  const std::string_view variant = demands.variant;
  std::size_t hash = variant.empty() ? 0 : std::hash<std::string_view>{}(variant);
  for (const std::int64_t value :
       {problem.shape.m, problem.shape.n, problem.shape.k, problem.shape.batch, problem.a.ld,
        problem.b.ld, problem.c.ld, kind * 4096 + alignments}) {
    hash = hash * 1000003 + static_cast<std::size_t>(value);
  }
  return hash;
}

std::shared_ptr<Ladder> Ladders::For(const autogemm::Problem& problem,
                                     const select::Demands& demands, bool strict) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto* known = ladders_.Find(KeyView(problem, demands))) return *known;
  }
  return Add(problem, demands, strict);
}

std::shared_ptr<Ladder> Ladders::Add(const autogemm::Problem& problem, select::Demands demands,
                                     bool strict) {
  select::Rung top = Select(problem, demands, strict);
  if (!demands.interim && IsLogged(LogLevel::kDebug)) {
    Log(LogLevel::kDebug,
        fmt::format("{} gets {}: {}", Describe(problem), ToString(top.variant), top.reason));
  }
  auto ladder = std::make_shared<Ladder>(std::move(top), demands.variant);
  demands.variant = ladder->named_variant;

  const Key key(problem, demands);
  const std::scoped_lock lock(mutex_);
  if (const auto* rival = ladders_.Find(key)) return *rival;
  return ladders_.Insert(key, std::move(ladder));
}

std::optional<select::Rung> Ladders::FindReadyRunnerUp(const autogemm::Problem& problem,
                                                       const select::Demands& demands,
                                                       double seconds, bool prove) const {
  for (select::Candidate& candidate :
       select::Candidates(Traits(), problem, device->TuningsFor(demands))) {
    select::Rung rung{std::move(candidate.variant), "built for another problem"};
    if (candidate.seconds >= seconds || !PlanRung(Traits(), problem, rung) || rung.planning_failure)
      continue;
    const std::shared_ptr<Order> order = device->backlog.OrderFor(problem, rung, prove);
    if (order->settled && !order->failed) return rung;
  }
  return std::nullopt;
}

select::Rung Ladders::Select(const autogemm::Problem& problem, const select::Demands& demands,
                             bool strict) const {
  try {
    return select::TopRung(Traits(), problem, demands, device->TuningsFor(demands));
  } catch (const std::logic_error& bug) {
    const std::string reason =
        fmt::format("selection for {} failed: {}", Describe(problem), bug.what());
    if (strict || demands.NamesVariant()) throw Error(kInternalError, reason);
    Log(LogLevel::kWarning, reason);
    select::Rung rung = select::TopRung(Traits(), problem, {"reference"}, {});
    rung.reason = reason;
    return rung;
  }
}

}  // namespace clgemm::runtime
