// Everything that a search has learnt: each target's candidates and their times, and which kernels
// are built or broken. It decides nothing.
#pragma once

#include <cmath>
#include <deque>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "library/tuner/search/runner.hpp"
#include "library/tuner/search/space.hpp"

namespace clgemm::tuner {

struct Row;

enum class KernelState { kUnbuilt, kBuilding, kBuilt, kRefused };

/// How a family's kernels for one type have fared.
struct FamilyRecord {
  bool worked = false;
  int failed = 0;
};

/// The kernels of one plan. A fault rules out every candidate that has the same ones.
struct KernelSet {
  std::vector<KernelState*> kernels;
  FamilyRecord* family = nullptr;
  bool failed = false;
  bool faulty = false;  ///< Wrong or crashed, which unlike a timeout no busy machine explains.
  double seconds_per_flop = HUGE_VAL;  ///< The least on any row.
  std::vector<autogemm::Variant> verified{};

  std::ptrdiff_t Count(KernelState state) const;
  bool Built() const { return Count(KernelState::kBuilt) == std::ssize(kernels); }
  void Change(KernelState from, KernelState to);
};

/// A variant on a target. Variants whose plans for the target are the same share one.
struct Candidate {
  Row* row = nullptr;
  autogemm::Variant variant{};
  KernelSet* kernels = nullptr;
  double estimate = 0;  ///< Seconds, by its family's model.

  std::vector<double> timings{};
  std::vector<double> final_timings{};  ///< Taken in turn with its rivals'.
  double seconds = 0;                   ///< Sums up `timings`; 0 until there is one.
  bool dropped = false;                 ///< Too slow or too large to run.

  // The strategy's notes.
  const Candidate* parent = nullptr;  ///< Its fastest neighbour.
  bool won_elsewhere = false;
  bool expanded = false;  ///< Its neighbours have been added.

  bool Timed() const { return seconds > 0; }
  bool Usable() const;
  bool Verified() const;
  /// Sums up the final timings, with `seconds` while there are fewer than two.
  double FinalSeconds() const;
};

/// A target and its candidates.
struct Row {
  Target target;
  autogemm::Problem problem;
  bool on_cpu = false;
  Candidate* untuned = nullptr;  ///< This and the next are null if they cannot run.
  Candidate* current = nullptr;
  Candidate* leader = nullptr;  ///< The fastest usable one; null until there is one.
  bool seeded = false;          ///< The strategy has added the target's seeds.
  std::vector<Candidate*> timed{};
  std::vector<Candidate*> untimed{};
  std::map<std::pair<const autogemm::Family*, autogemm::Config>, Candidate*> by_variant{};
  std::map<std::uint64_t, Candidate> by_signature{};

  /// The usable ones of `timed`, the fastest first.
  std::vector<Candidate*> Ranking() const;
  /// About how many seconds one timing takes.
  double TimingCost() const;
};

struct Counts {
  int builds = 0;
  int timings = 0;
  int verifications = 0;
};

class Scoreboard {
 public:
  Scoreboard(const Space& space, std::vector<Target> targets);
  Scoreboard(const Scoreboard&) = delete;
  Scoreboard& operator=(const Scoreboard&) = delete;

  const Space& GetSpace() const { return space_; }
  /// The candidate, new or known. Null if the variant cannot run the row's problem.
  Candidate* Add(Row& row, const autogemm::Variant& variant);
  /// Takes in a result of this run or an earlier one, unless it is for no target.
  void Record(const Result& result);
  void Record(Candidate& candidate, const Result& result);

  std::deque<Row> rows;
  std::map<std::pair<std::string_view, autogemm::InputTypes>, FamilyRecord> families;
  std::vector<Result> failures;
  Counts counts;
  std::function<void(const Result&)> on_result = [](const Result&) {};

 private:
  const Space& space_;
  std::map<database::EntryKey, Row*> rows_by_key_;
  std::unordered_map<autogemm::KernelSpec, KernelState, autogemm::KernelSpecHash> kernels_;
  std::map<std::vector<KernelState*>, KernelSet> kernel_sets_;
};

/// One time for several. A GPU's vary both ways, with its clock, so it is their median. A CPU is
/// shared with the rest of the machine, which only ever adds time, so it is the fastest.
double SumUp(std::vector<double> timings, bool on_cpu);

}  // namespace clgemm::tuner
