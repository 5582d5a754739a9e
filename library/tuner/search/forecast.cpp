#include "library/tuner/search/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace clgemm::tuner {
namespace {

// All of these are logarithms of ratios, so 0.1 is about ten percent.
constexpr double kUnknownFamilySpread = 0.4;
constexpr double kWidestSiblingSpread = 0.25;
constexpr double kNoiseSpread = 0.02;
constexpr double kStepSpread = 0.08;
constexpr double kStepLoss = 0.015;  // Most steps away from a good variant go downhill.
constexpr double kLargestLesson = 0.4;
constexpr double kModelSpread = 0.3;  // For each unit of difference that the model claims.

constexpr double kOtherFamily = 1000;

// How much slower than its estimate a candidate ran.
double Residual(const Candidate& candidate) {
  return std::log(candidate.seconds / candidate.estimate);
}

double Differences(const autogemm::Variant& one, const autogemm::Variant& other) {
  if (one.family != other.family) return kOtherFamily;
  double count = 0;
  for (std::size_t index = 0; index < one.config.size(); ++index) {
    if (one.config[index] != other.config[index]) ++count;
  }
  return count;
}

Forecast Combine(const Forecast& one, const Forecast& other) {
  const double one_weight = 1 / (one.spread * one.spread);
  const double other_weight = 1 / (other.spread * other.spread);
  const double total = one_weight + other_weight;
  return {(one.mean * one_weight + other.mean * other_weight) / total, 1 / std::sqrt(total)};
}

}  // namespace

// A logistic distribution: its tails are heavier than a normal one's, so that a poor model delays a
// good candidate but does not hide it.
double Forecast::ExpectedGain(double seconds) const {
  const double scale = 0.55 * spread;
  const double lead = (std::log(seconds) - mean) / scale;
  return scale * (std::max(lead, 0.0) + std::log1p(std::exp(-std::abs(lead))));
}

Forecaster::Forecaster(const Board& board) : board_(board) {
  for (const Row& one : board.Rows()) {
    for (const Row& other : board.Rows()) {
      distances_.push_back(static_cast<float>(Distance(one.target.key, other.target.key)));
    }
  }
}

const Forecaster::Relatives& Forecaster::RelativesOf(const Candidate& candidate) {
  if (relatives_.size() <= candidate.id) relatives_.resize(2 * candidate.id + 1);
  const auto update = [&](Nearest& nearest, const auto& list, const auto& distance_to) {
    for (; nearest.seen < list.size(); ++nearest.seen) {
      const Candidate* other = list[nearest.seen];
      if (other == &candidate) continue;
      const double distance = distance_to(*other);
      if (distance < nearest.distance) nearest = {other, distance, nearest.seen};
    }
  };
  Relatives& relatives = relatives_[candidate.id];
  update(relatives.sibling, candidate.row->timed, [&](const Candidate& other) {
    // The time breaks ties: a slow variant's residual holds troubles of its own.
    return Differences(*candidate.variant, *other.variant) + 1e-3 * std::log(other.seconds);
  });
  update(relatives.witness, candidate.core->timed, [&](const Candidate& other) {
    if (other.row == candidate.row) return std::numeric_limits<double>::infinity();
    return DistanceBetween(*candidate.row, *other.row) +
           Differences(*candidate.variant, *other.variant);
  });
  return relatives;
}

std::vector<Forecaster::ParameterRecord>& Forecaster::RecordsOf(const autogemm::Family* family) {
  return parameters_.try_emplace(family, family->Space().size()).first->second;
}

void Forecaster::LearnFromNewTimings() {
  for (; timings_seen_ < board_.Timed().size(); ++timings_seen_) {
    const Candidate& candidate = *board_.Timed()[timings_seen_];
    const Candidate* sibling = RelativesOf(candidate).sibling.candidate;
    if (sibling == nullptr || Differences(*candidate.variant, *sibling->variant) != 1) continue;
    const autogemm::Config& config = candidate.variant->config;
    const auto [to, from] = std::ranges::mismatch(config, sibling->variant->config);
    ParameterRecord& record =
        RecordsOf(candidate.variant->family)[static_cast<std::size_t>(to - config.begin())];
    const double effect =
        std::clamp(Residual(candidate) - Residual(*sibling), -kLargestLesson, kLargestLesson);
    const auto observe = [](Average& average, double value) {
      average = {average.sum + value, average.count + 1};
    };
    const double surprise = effect - record.effects[{*from, *to}].Mean(kStepLoss);
    observe(record.squared_surprise, surprise * surprise);
    observe(record.effects[{*from, *to}], effect);
    observe(record.effects[{*to, *from}], -effect);
  }
}

Forecast Forecaster::FromSibling(const Candidate& candidate, const Candidate* sibling) {
  const double estimate = std::log(candidate.estimate);
  if (sibling == nullptr) return {estimate, kUnknownFamilySpread};
  Forecast forecast{estimate + Residual(*sibling), kUnknownFamilySpread};
  if (sibling->variant->family != candidate.variant->family) return forecast;

  const std::vector<ParameterRecord>& records = RecordsOf(candidate.variant->family);
  double variance = kNoiseSpread * kNoiseSpread;
  for (std::size_t index = 0; index < records.size(); ++index) {
    const std::pair change{sibling->variant->config[index], candidate.variant->config[index]};
    if (change.first == change.second) continue;
    const auto effect = records[index].effects.find(change);
    const bool seen = effect != records[index].effects.end();
    forecast.mean += seen ? effect->second.Mean(kStepLoss) : kStepLoss;
    variance += records[index].squared_surprise.Mean(kStepSpread * kStepSpread);
  }
  const double claimed = kModelSpread * std::log(candidate.estimate / sibling->estimate);
  forecast.spread = std::min(std::sqrt(variance + claimed * claimed), kWidestSiblingSpread);
  return forecast;
}

Forecast Forecaster::FromWitness(const Candidate& candidate, const Relatives& relatives) const {
  const Candidate& witness = *relatives.witness.candidate;
  const double distance = relatives.witness.distance;
  const double carried = std::log(candidate.estimate) + Residual(witness);
  // A variant that has run on both targets tells what the model misses between them.
  for (const Candidate* here :
       {relatives.sibling.candidate, &std::as_const(*candidate.row->leader)}) {
    const Candidate* there = board_.Find(*witness.row, here->variant);
    if (there != nullptr && there->Timed()) {
      return {carried + Residual(*here) - Residual(*there), 0.03 + 0.04 * distance};
    }
  }
  return {carried, 0.08 + 0.08 * distance};
}

Forecast Forecaster::Predict(const Candidate& candidate) {
  LearnFromNewTimings();
  const Relatives& relatives = RelativesOf(candidate);
  const Forecast forecast = FromSibling(candidate, relatives.sibling.candidate);
  if (relatives.witness.candidate == nullptr || relatives.sibling.candidate == nullptr ||
      candidate.row->leader == nullptr) {
    return forecast;
  }
  return Combine(forecast, FromWitness(candidate, relatives));
}

}  // namespace clgemm::tuner
