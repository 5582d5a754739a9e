// Everything that a search has learnt: each target's candidates and their times, and which kernels
// are built or broken. It decides nothing.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "library/tuner/search/runner.hpp"
#include "library/tuner/search/space.hpp"
#include "library/tuner/search/target.hpp"

namespace clgemm::tuner {

struct Candidate;
struct Row;

enum class KernelState { kUnbuilt, kBuilding, kBuilt, kRefused };

/// The kernels of one plan. A fault rules out every candidate that has the same ones.
struct KernelSet {
  std::vector<KernelState*> kernels;
  bool failed = false;
  bool faulty = false;  ///< Wrong or crashed, which unlike a timeout no busy machine explains.
  bool timed = false;

  int Count(KernelState state) const;
  bool Built() const { return Count(KernelState::kBuilt) == std::ssize(kernels); }
};

/// The variants that differ only in free parameters; see Space::CoreOf.
struct Core {
  std::vector<const Candidate*> timed;  ///< On any target.
  int faults = 0;
};

/// A variant on a target. Variants whose plans for the target are the same share one.
struct Candidate {
  std::size_t id = 0;  ///< Counts from 0.
  Row* row = nullptr;
  const autogemm::Variant* variant = nullptr;  ///< Equal variants have equal addresses.
  Core* core = nullptr;
  KernelSet* kernels = nullptr;
  double estimate = 0;  ///< Seconds, by its family's model.

  std::vector<double> timings{};
  std::vector<double> final_timings{};  ///< Interleaved with its rivals'.
  double seconds = 0;                   ///< Sums up `timings`; 0 until there is one.
  bool dropped = false;                 ///< Too slow or too large to run.

  bool Timed() const { return seconds > 0; }
  bool Usable() const;
  /// Sums up the final timings, with `seconds` while there are fewer than two.
  double FinalSeconds() const;
};

struct Row {
  std::size_t index = 0;
  Target target;
  autogemm::Problem problem;
  bool on_cpu = false;
  Candidate* untuned = nullptr;  ///< This and the next are null if they cannot run.
  Candidate* current = nullptr;
  Candidate* leader = nullptr;      ///< The fastest usable one; null until there is one.
  std::vector<Candidate*> timed{};  ///< In the order of their first timing.

  /// The usable ones of `timed`, the fastest first.
  std::vector<Candidate*> Ranking() const;
};

struct Counts {
  int builds = 0;
  int timings = 0;
  int verifications = 0;
};

class Board {
 public:
  Board(Space& space, std::vector<Target> targets);
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;

  Space& GetSpace() const { return space_; }
  std::deque<Row>& Rows() { return rows_; }
  const std::deque<Row>& Rows() const { return rows_; }

  /// Null if the variant cannot run the row's problem.
  Candidate* Add(Row& row, const autogemm::Variant& variant);
  /// Null unless it has been added.
  Candidate* Find(const Row& row, const autogemm::Variant* variant) const;

  /// Takes in a result of this run or an earlier one. Null if it is for no target.
  Candidate* Record(const Result& result);
  void Record(Candidate& candidate, const Result& result);

  /// Every timed candidate, in the order of its first timing.
  const std::vector<Candidate*>& Timed() const { return timed_; }
  bool Verified(const Candidate& candidate) const;
  const std::vector<Result>& Failures() const { return failures_; }
  const Counts& GetCounts() const { return counts_; }
  /// The share of a family's kernels that have worked, near 1 while few have been tried.
  double Reliability(const autogemm::Family* family) const;

 private:
  struct VariantHash {
    std::size_t operator()(const autogemm::Variant& variant) const;
  };
  struct RowIndex {
    std::unordered_map<const autogemm::Variant*, Candidate*> by_variant;
    std::unordered_map<std::uint64_t, Candidate*> by_signature;
  };
  struct FamilyRecord {
    int worked = 0;
    int failed = 0;
  };

  KernelSet* KernelSetOf(const Work& work);
  void RecordTiming(Candidate& candidate, double seconds);
  void RecordFailure(Candidate& candidate, const Result& result);

  Space& space_;
  std::deque<Row> rows_;
  std::vector<RowIndex> indexes_;
  std::map<database::EntryKey, Row*> rows_by_key_;
  std::deque<Candidate> candidates_;
  std::vector<Candidate*> timed_;
  std::unordered_map<autogemm::Variant, Core*, VariantHash> variants_;
  std::unordered_map<autogemm::Variant, Core, VariantHash> cores_;
  std::unordered_map<autogemm::KernelSpec, KernelState, autogemm::KernelSpecHash> kernels_;
  std::map<std::vector<KernelState*>, KernelSet> kernel_sets_;
  std::set<std::pair<const autogemm::Variant*, const KernelSet*>> verified_;
  std::map<const autogemm::Family*, FamilyRecord> families_;
  std::vector<Result> failures_;
  Counts counts_;
};

double Median(std::vector<double> values);

/// One time for several. A GPU's vary both ways, with its clock, so it is their median. A CPU is
/// shared with the rest of the machine, which only ever adds time, so it is the fastest.
double SumUp(std::vector<double> timings, bool on_cpu);

}  // namespace clgemm::tuner
