#include "library/tuner/search/scoreboard.hpp"

#include <algorithm>

namespace clgemm::tuner {
namespace {

// A family that fails this often without ever working gets no more builds.
constexpr int kFaultsToGiveUp = 4;

void ElectLeader(Row& row) {
  const std::vector<Candidate*> ranking = row.Ranking();
  row.leader = ranking.empty() ? nullptr : ranking.front();
}

}  // namespace

double SumUp(std::vector<double> timings, bool on_cpu) {
  std::ranges::sort(timings);
  return on_cpu ? timings[0]
                : (timings[(timings.size() - 1) / 2] + timings[timings.size() / 2]) / 2;
}

std::ptrdiff_t KernelSet::Count(KernelState state) const {
  return std::ranges::count(kernels, state, [](const KernelState* kernel) { return *kernel; });
}

void KernelSet::Change(KernelState from, KernelState to) {
  for (KernelState* kernel : kernels) {
    if (*kernel == from) *kernel = to;
  }
}

bool Candidate::Usable() const {
  const bool given_up = !kernels->family->worked && kernels->family->failed >= kFaultsToGiveUp;
  return !dropped && !kernels->failed && kernels->Count(KernelState::kRefused) == 0 &&
         (!given_up || kernels->Built());
}

bool Candidate::Verified() const { return std::ranges::count(kernels->verified, variant) > 0; }

double Candidate::FinalSeconds() const {
  std::vector<double> all = final_timings;
  if (all.size() < 2) all.push_back(seconds);
  return SumUp(std::move(all), row->on_cpu);
}

std::vector<Candidate*> Row::Ranking() const {
  std::vector<Candidate*> ranking = timed;
  std::erase_if(ranking, [](const Candidate* candidate) { return !candidate->Usable(); });
  std::ranges::stable_sort(ranking, {}, &Candidate::seconds);
  return ranking;
}

double Row::TimingCost() const {
  return (on_cpu ? 5e-3 : 1e-3) + (leader != nullptr ? 2 * leader->seconds : 0);
}

Scoreboard::Scoreboard(const Space& space, std::vector<Target> targets) : space_(space) {
  for (Target& target : targets) {
    const autogemm::Problem problem = space.ProblemOf(target.key, target.details);
    Row& row = rows.emplace_back(Row{std::move(target), problem, space.OnCpu()});
    rows_by_key_[row.target.key] = &row;
    row.current = Add(row, row.target.current);
    row.untuned = Add(row, row.target.untuned);
  }
}

Candidate* Scoreboard::Add(Row& row, const autogemm::Variant& variant) {
  const auto [known, is_new] = row.by_variant.try_emplace({variant.family, variant.config});
  const std::optional<Work> work = is_new ? space_.WorkOf(row.problem, variant) : std::nullopt;
  if (!work) return known->second;
  Candidate& candidate = row.by_signature[work->signature];
  if (candidate.row == nullptr) {
    KernelSet set{.kernels = {},
                  .family = &families[{variant.family->Name(), row.target.key.type}]};
    for (const autogemm::KernelSpec& kernel : work->kernels)
      set.kernels.push_back(&kernels_[kernel]);
    candidate = {&row, variant, &kernel_sets_.try_emplace(set.kernels, set).first->second,
                 variant.EstimateSeconds(space_.Device(), row.problem)};
    row.untimed.push_back(&candidate);
  }
  return known->second = &candidate;
}

void Scoreboard::Record(const Result& result) {
  const auto row = rows_by_key_.find(result.request.key);
  // Another form of the call, as an earlier run may have had, has other kernels and times.
  if (row == rows_by_key_.end() || row->second->target.details != result.request.details) return;
  if (Candidate* candidate = Add(*row->second, result.request.variant)) Record(*candidate, result);
}

void Scoreboard::Record(Candidate& candidate, const Result& result) {
  using enum KernelState;
  const auto& [request, outcome] = result;
  KernelSet& set = *candidate.kernels;
  on_result(result);
  if (request.task == Task::kBuild) set.Change(kBuilding, kUnbuilt);
  if (outcome.Failed()) {
    failures.push_back(result);
    set.failed = true;
    set.faulty |= outcome.status == Status::kWrong || outcome.status == Status::kCrashed;
    ++set.family->failed;
    // Of several new kernels, nobody knows which one it was.
    if (set.Count(kUnbuilt) == 1) set.Change(kUnbuilt, kRefused);
    for (Row& row : rows) {
      if (row.leader != nullptr && !row.leader->Usable()) ElectLeader(row);
    }
  }
  if (outcome.status != Status::kOk) return;
  set.Change(kUnbuilt, kBuilt);
  if (request.task == Task::kBuild) {
    ++counts.builds;
  } else if (request.task == Task::kVerify) {
    ++counts.verifications;
    set.verified.push_back(candidate.variant);
  } else if (request.task == Task::kRetime) {
    ++counts.timings;
    candidate.final_timings.push_back(outcome.seconds);
  } else if (request.task == Task::kTime) {
    ++counts.timings;
    Row& row = *candidate.row;
    if (std::erase(row.untimed, &candidate) > 0) row.timed.push_back(&candidate);
    set.family->worked = true;
    set.seconds_per_flop = std::min(set.seconds_per_flop, outcome.seconds / FlopCount(row.problem));
    candidate.timings.push_back(outcome.seconds);
    candidate.seconds = SumUp(candidate.timings, row.on_cpu);
    if (row.leader == nullptr || candidate.seconds < row.leader->seconds ||
        row.leader == &candidate) {
      ElectLeader(row);
    }
  }
}

}  // namespace clgemm::tuner
