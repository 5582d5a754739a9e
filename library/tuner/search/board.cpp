#include "library/tuner/search/board.hpp"

#include <algorithm>

namespace clgemm::tuner {
namespace {

// A core that fails this often without ever working is not tried for other transposes.
constexpr int kFaultsToGiveUp = 2;

void ElectLeader(Row& row) {
  row.leader = nullptr;
  for (Candidate* candidate : row.timed) {
    if (candidate->Usable() &&
        (row.leader == nullptr || candidate->seconds < row.leader->seconds)) {
      row.leader = candidate;
    }
  }
}

void MarkBuilt(KernelSet& set) {
  for (KernelState* kernel : set.kernels) *kernel = KernelState::kBuilt;
}

}  // namespace

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double SumUp(std::vector<double> timings, bool on_cpu) {
  return on_cpu ? std::ranges::min(timings) : Median(std::move(timings));
}

int KernelSet::Count(KernelState state) const {
  return static_cast<int>(
      std::ranges::count(kernels, state, [](const KernelState* kernel) { return *kernel; }));
}

bool Candidate::Usable() const {
  return !dropped && !kernels->failed && kernels->Count(KernelState::kRefused) == 0 &&
         (core->faults < kFaultsToGiveUp || !core->timed.empty());
}

double Candidate::FinalSeconds() const {
  std::vector<double> all = final_timings;
  // The search's leaders are partly those that met the best moments.
  if (all.size() < 2) all.push_back(seconds);
  return SumUp(std::move(all), row->on_cpu);
}

std::vector<Candidate*> Row::Ranking() const {
  std::vector<Candidate*> ranking = timed;
  std::erase_if(ranking, [](const Candidate* candidate) { return !candidate->Usable(); });
  std::ranges::stable_sort(ranking, {}, &Candidate::seconds);
  return ranking;
}

std::size_t Board::VariantHash::operator()(const autogemm::Variant& variant) const {
  std::size_t hash = std::hash<const void*>()(variant.family);
  for (const int value : variant.config) hash = hash * 1000003 + static_cast<std::size_t>(value);
  return hash;
}

Board::Board(Space& space, std::vector<Target> targets) : space_(space), indexes_(targets.size()) {
  for (Target& target : targets) {
    const autogemm::Problem problem = space.ProblemOf(target.key);
    Row& row = rows_.emplace_back(Row{rows_.size(), std::move(target), problem, space.OnCpu()});
    rows_by_key_[row.target.key] = &row;
    row.current = Add(row, row.target.current);
    row.untuned = Add(row, row.target.untuned);
  }
}

KernelSet* Board::KernelSetOf(const Work& work) {
  std::vector<KernelState*> states;
  for (const autogemm::KernelSpec& kernel : work.kernels) {
    states.push_back(&kernels_.try_emplace(kernel, KernelState::kUnbuilt).first->second);
  }
  return &kernel_sets_.try_emplace(states, KernelSet{states}).first->second;
}

Candidate* Board::Add(Row& row, const autogemm::Variant& variant) {
  auto& [unique, core] = *variants_.try_emplace(variant, nullptr).first;
  RowIndex& index = indexes_[row.index];
  const auto [known, is_new] = index.by_variant.try_emplace(&unique, nullptr);
  if (!is_new) return known->second;
  const std::optional<Work> work = space_.WorkOf(row.problem, variant);
  if (!work) return nullptr;

  Candidate*& candidate = index.by_signature[work->signature];
  if (candidate == nullptr) {
    if (core == nullptr) core = &cores_[space_.CoreOf(row.problem, variant)];
    candidate = &candidates_.emplace_back(
        Candidate{candidates_.size(), &row, &unique, core, KernelSetOf(*work),
                  variant.EstimateSeconds(space_.Device(), row.problem)});
  }
  return known->second = candidate;
}

Candidate* Board::Find(const Row& row, const autogemm::Variant* variant) const {
  const auto& by_variant = indexes_[row.index].by_variant;
  const auto found = by_variant.find(variant);
  return found == by_variant.end() ? nullptr : found->second;
}

Candidate* Board::Record(const Result& result) {
  const auto row = rows_by_key_.find(result.request.key);
  if (row == rows_by_key_.end()) return nullptr;
  Candidate* candidate = Add(*row->second, result.request.variant);
  if (candidate != nullptr) Record(*candidate, result);
  return candidate;
}

void Board::Record(Candidate& candidate, const Result& result) {
  if (result.outcome.Failed()) RecordFailure(candidate, result);
  if (result.outcome.status != Status::kOk) return;
  switch (result.request.task) {
    case Task::kBuild:
      ++counts_.builds;
      MarkBuilt(*candidate.kernels);
      break;
    case Task::kScreen:
      break;
    case Task::kTime:
      ++counts_.timings;
      RecordTiming(candidate, result.outcome.seconds);
      break;
    case Task::kRetime:
      ++counts_.timings;
      candidate.final_timings.push_back(result.outcome.seconds);
      break;
    case Task::kVerify:
      ++counts_.verifications;
      verified_.emplace(candidate.variant, candidate.kernels);
      break;
  }
}

void Board::RecordTiming(Candidate& candidate, double seconds) {
  if (!candidate.Timed()) {
    timed_.push_back(&candidate);
    candidate.row->timed.push_back(&candidate);
    candidate.core->timed.push_back(&candidate);
  }
  if (!candidate.kernels->timed) {
    candidate.kernels->timed = true;
    MarkBuilt(*candidate.kernels);
    ++families_[candidate.variant->family].worked;
  }
  candidate.timings.push_back(seconds);
  candidate.seconds = SumUp(candidate.timings, candidate.row->on_cpu);
  ElectLeader(*candidate.row);
}

void Board::RecordFailure(Candidate& candidate, const Result& result) {
  KernelSet& set = *candidate.kernels;
  failures_.push_back(result);
  set.failed = true;
  set.faulty |=
      result.outcome.status == Status::kWrong || result.outcome.status == Status::kCrashed;
  ++candidate.core->faults;
  ++families_[candidate.variant->family].failed;
  // Of several new kernels, nobody knows which one it was.
  if (result.request.task == Task::kBuild &&
      set.Count(KernelState::kBuilt) + 1 == std::ssize(set.kernels)) {
    for (KernelState* kernel : set.kernels) {
      if (*kernel != KernelState::kBuilt) *kernel = KernelState::kRefused;
    }
  }
  for (Row& row : rows_) {
    if (row.leader != nullptr && !row.leader->Usable()) ElectLeader(row);
  }
}

bool Board::Verified(const Candidate& candidate) const {
  return verified_.contains({candidate.variant, candidate.kernels});
}

double Board::Reliability(const autogemm::Family* family) const {
  const auto found = families_.find(family);
  if (found == families_.end()) return 1;
  const double worked = found->second.worked + 2;
  return worked / (worked + found->second.failed);
}

}  // namespace clgemm::tuner
