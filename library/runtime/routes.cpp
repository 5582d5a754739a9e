#include "library/runtime/routes.hpp"

#include <fmt/core.h>

#include "library/runtime/choice.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

constexpr std::size_t kRoutesPerTarget = 1024;

}  // namespace

Routes::Routes() : routes_(kRoutesPerTarget) {}

// Leaves out what rarely tells two problems of one program apart.
std::size_t Routes::KeyHash::operator()(const Key& key) const {
  const autogemm::Problem& problem = key.problem;
  const std::int64_t kind = static_cast<int>(problem.InputType()) * 16 +
                            static_cast<int>(problem.a.transpose) * 4 +
                            static_cast<int>(problem.b.transpose);
  const std::int64_t alignments = problem.a.offset * 256 + problem.b.offset * 16 + problem.c.offset;
  std::size_t hash = key.wish.empty() ? 0 : std::hash<std::string_view>{}(key.wish);
  for (const std::int64_t value :
       {problem.shape.m, problem.shape.n, problem.shape.k, problem.shape.batch, problem.a.ld,
        problem.b.ld, problem.c.ld, kind * 4096 + alignments}) {
    hash = hash * 1000003 + static_cast<std::size_t>(value);
  }
  return hash;
}

std::shared_ptr<LadderWalk> Routes::For(DeviceState& device, const autogemm::Problem& problem,
                                        std::string_view wish, bool strict) {
  Key key{problem, wish};
  std::unique_lock lock(mutex_);
  if (const Route* route = routes_.Find(key)) return route->ladder;
  lock.unlock();

  Rung first = ChooseFirstRung(device, problem, wish, strict);
  if (IsLogged(LogLevel::kDebug)) {
    Log(LogLevel::kDebug,
        fmt::format("{} gets {}: {}", Describe(problem), ToString(first.variant), first.reason));
  }
  Route route{std::make_unique<const std::string>(wish),
              std::make_shared<LadderWalk>(std::move(first), IsPinned(wish))};
  key.wish = *route.wish;

  lock.lock();
  if (const Route* rival = routes_.Find(key)) return rival->ladder;
  return routes_.Insert(key, std::move(route)).ladder;
}

}  // namespace clgemm::runtime
