// A neighbour's measured time, over the estimate for its own problem, says how far the model is off
// for that variant in that region. Scaling this problem's estimate by it ranks the variants. The
// constants were chosen by predicting each of the H100's entries from the others.
#include "library/select/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace clgemm::select {
namespace {

// Distances are in doublings of m or n.
constexpr database::LogShape kExtentWeights = {1.0F, 1.0F, 0.7F, 0.7F};
constexpr float kOtherTransposeDistance = 0.5F;  // For each of A and B.
constexpr float kOtherAlignmentDistance = 1.0F;  // Likewise.
constexpr float kOtherModeDistance = 0.25F;
constexpr float kLessTrustedTableDistance = 0.5F;
constexpr float kCloseDistance = 0.5F;
constexpr float kFarDistance = 5.0F;
// What a CPU's cache blocks are worth depends on sizes and transposes in ways that the model does
// not see, so there a distant entry, or one of other transposes, loses to the default.
constexpr float kFarDistanceOnCpu = 1.5F;

constexpr std::size_t kNeighbourCount = 24;
constexpr double kPenaltyPerDistance = 0.025;
// These two were chosen from timings of the repertoire's designs on random shapes.
constexpr double kStandInPenaltyPerDistance = 0.01;
constexpr double kPenaltyPerUnlikeness = 0.05;

struct Neighbour {
  float distance = 0;
  const database::Entry* entry = nullptr;
};

class DistanceFrom {
 public:
  explicit DistanceFrom(const autogemm::Problem& problem)
      : key_(database::KeyOf(problem)),
        log_shape_(database::LogShapeOf(key_.shape)),
        aligned_elements_(autogemm::kMaxAlignment / autogemm::SizeOf(problem.InputType())),
        a_aligned_(autogemm::ColumnAlignment(problem.a) == autogemm::kMaxAlignment),
        b_aligned_(autogemm::ColumnAlignment(problem.b) == autogemm::kMaxAlignment) {}

  float SquaresTo(const database::LogShape& log_shape) const {
    float squares = 0;
    for (std::size_t axis = 0; axis < log_shape_.size(); ++axis) {
      const float step = (log_shape[axis] - log_shape_[axis]) * kExtentWeights[axis];
      squares += step * step;
    }
    return squares;
  }

  // For all that differs besides the extents.
  float StepsTo(const database::EntryKey& key) const {
    const std::int64_t lda = key.transpose_a == Transpose::kNo ? key.shape.m : key.shape.k;
    const std::int64_t ldb = key.transpose_b == Transpose::kNo ? key.shape.k : key.shape.n;
    float distance = 0;
    if (key.transpose_a != key_.transpose_a) distance += kOtherTransposeDistance;
    if (key.transpose_b != key_.transpose_b) distance += kOtherTransposeDistance;
    if (IsAligned(lda) != a_aligned_) distance += kOtherAlignmentDistance;
    if (IsAligned(ldb) != b_aligned_) distance += kOtherAlignmentDistance;
    if (key.mode != key_.mode) distance += kOtherModeDistance;
    return distance;
  }

  bool HasOtherTransposes(const database::EntryKey& key) const {
    return key.transpose_a != key_.transpose_a || key.transpose_b != key_.transpose_b;
  }

 private:
  bool IsAligned(std::int64_t ld) const { return (ld & (aligned_elements_ - 1)) == 0; }

  database::EntryKey key_;
  database::LogShape log_shape_;
  std::int64_t aligned_elements_;
  bool a_aligned_;
  bool b_aligned_;
};

// The nearest first.
std::vector<Neighbour> NearestEntries(const autogemm::DeviceTraits& device,
                                      const autogemm::Problem& problem,
                                      const database::Table& table) {
  const DistanceFrom from(problem);
  const bool on_cpu = device.kind == autogemm::DeviceKind::kCpu;
  const float reach = on_cpu ? kFarDistanceOnCpu : kFarDistance;
  std::vector<Neighbour> near;
  const auto add_entries_of = [&](MathMode mode) {
    for (const database::Table::Row& row : table.Rows(problem.Types(), mode)) {
      if (on_cpu && from.HasOtherTransposes(row.entry.key)) continue;
      const float squares = from.SquaresTo(row.log_shape);
      if (squares > reach * reach) continue;
      const float distance = std::sqrt(squares) + from.StepsTo(row.entry.key);
      if (distance <= reach) near.push_back({distance, &row.entry});
    }
  };
  add_entries_of(problem.mode);
  // An FP32 variant serves every mode, and where tensor cores do not pay it is the faster.
  if (problem.mode != MathMode::kFp32) add_entries_of(MathMode::kFp32);
  const auto count = static_cast<std::ptrdiff_t>(std::min(near.size(), kNeighbourCount));
  std::ranges::partial_sort(near, near.begin() + count, {}, &Neighbour::distance);
  near.erase(near.begin() + count, near.end());
  return near;
}

// Lower is faster. Infinite if the variant cannot run both the problem and its entry's own.
double PredictScore(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                    const database::Entry& entry) {
  const autogemm::Variant& variant = entry.variant;
  const autogemm::Problem measured = database::ProblemOf(entry.key);
  if (variant.Refuses(device, problem) || variant.Refuses(device, measured)) {
    return std::numeric_limits<double>::infinity();
  }
  // Much of the model's error belongs to the entry's own shape, so only its root is carried over.
  return variant.EstimateSeconds(device, problem) *
         std::sqrt(entry.seconds / variant.EstimateSeconds(device, measured));
}

struct TableAnswer {
  const database::Entry* best = nullptr;
  float nearest_distance = kFarDistance;  // Of an entry that can run.
};

TableAnswer AskTable(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                     const database::Table& table) {
  TableAnswer answer;
  double least = std::numeric_limits<double>::infinity();
  for (const Neighbour& neighbour : NearestEntries(device, problem, table)) {
    const double score = PredictScore(device, problem, *neighbour.entry) *
                         (1 + kPenaltyPerDistance * neighbour.distance);
    if (score < least) {
      least = score;
      answer.best = neighbour.entry;
      answer.nearest_distance = std::min(answer.nearest_distance, neighbour.distance);
    }
  }
  return answer;
}

// The entry's design won on its own shape, so whatever the model holds against it there is the
// model's error. Another design must gain more than that to replace it.
void DeferToEntry(const autogemm::DeviceTraits& device, const database::Entry& entry,
                  const database::Repertoire& repertoire, std::vector<Correction>& corrections) {
  constexpr double kClearly = 1.02;
  const database::Repertoire::StandIn& stand_in = repertoire.stand_ins.at(&entry);
  if (stand_in.unlikeness > 0) return;
  const autogemm::Problem own = database::ProblemOf(entry.key);
  const auto seconds = [&](std::size_t index) {
    autogemm::Variant design = repertoire.designs[index].variant;
    return design.family->FitSchedule(device, own, design.config, true);
  };
  const double score = seconds(stand_in.design) * corrections[stand_in.design].factor;
  for (std::size_t index = 0; std::isfinite(score) && index < corrections.size(); ++index) {
    if (index == stand_in.design) continue;
    double& factor = corrections[index].factor;
    factor = std::max(factor, kClearly * score / seconds(index));
  }
}

}  // namespace

// Tables were measured on different machines, so their times are never compared: the one with the
// nearest entry decides.
std::optional<Prediction> PredictFromNeighbours(const autogemm::DeviceTraits& device,
                                                const autogemm::Problem& problem,
                                                const database::Tunings& tunings) {
  std::optional<Prediction> prediction;
  float distance_to_beat = std::numeric_limits<float>::infinity();
  for (const database::Table& table : tunings.tables) {
    const TableAnswer answer = AskTable(device, problem, table);
    if (answer.best != nullptr && answer.nearest_distance < distance_to_beat) {
      prediction = {&table, answer.best};
      distance_to_beat = answer.nearest_distance - kLessTrustedTableDistance;
    }
  }
  return prediction;
}

std::vector<Correction> CorrectFromNeighbours(const autogemm::DeviceTraits& device,
                                              const autogemm::Problem& problem,
                                              const database::Tunings& tunings,
                                              const database::Repertoire& repertoire) {
  std::vector<Neighbour> near;
  const database::Table* nearest_table = nullptr;
  for (const database::Table& table : tunings.tables) {
    std::vector<Neighbour> found = NearestEntries(device, problem, table);
    std::erase_if(found,
                  [&](const Neighbour& n) { return !repertoire.stand_ins.contains(n.entry); });
    if (found.empty()) continue;
    if (near.empty() || found[0].distance < near[0].distance - kLessTrustedTableDistance) {
      near = std::move(found);
      nearest_table = &table;
    }
  }
  std::vector<Correction> corrections(repertoire.designs.size());
  if (near.empty()) return corrections;

  // A design that no entry speaks for is taken to be as slow as the usual one, and further away.
  double usual = 0;
  for (const Neighbour& neighbour : near) {
    const database::Repertoire::StandIn& stand_in = repertoire.stand_ins.at(neighbour.entry);
    const double error = std::sqrt(stand_in.slowness);
    usual += error / static_cast<double>(near.size());
    const double factor = error * (1 + kStandInPenaltyPerDistance * neighbour.distance +
                                   kPenaltyPerUnlikeness * stand_in.unlikeness);
    Correction& correction = corrections[stand_in.design];
    if (correction.support.entry == nullptr || factor < correction.factor) {
      correction = {factor, {nearest_table, neighbour.entry}};
    }
  }
  for (Correction& correction : corrections) {
    if (correction.support.entry != nullptr) continue;
    correction.factor = usual * (1 + kStandInPenaltyPerDistance * (near.back().distance + 2));
  }
  if (near[0].distance <= kCloseDistance)
    DeferToEntry(device, *near[0].entry, repertoire, corrections);
  return corrections;
}

}  // namespace clgemm::select
