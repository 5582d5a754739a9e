// Predicts the time of a candidate that has not run, by correcting its family's estimate with what
// has been measured: similar variants on its target, and its own kernels on similar targets.
#pragma once

#include <limits>
#include <map>
#include <vector>

#include "library/tuner/search/board.hpp"

namespace clgemm::tuner {

/// A belief about the natural logarithm of a time.
struct Forecast {
  double mean = 0;
  double spread = 0;  ///< The standard deviation.

  /// By how much, as a logarithm, the better of this and `seconds` is expected to beat `seconds`.
  double ExpectedGain(double seconds) const;
};

class Forecaster {
 public:
  explicit Forecaster(const Board& board);

  Forecast Predict(const Candidate& candidate);

  float DistanceBetween(const Row& one, const Row& other) const {
    return distances_[one.index * board_.Rows().size() + other.index];
  }

 private:
  /// The nearest of a list that only grows, kept so that no element is looked at twice.
  struct Nearest {
    const Candidate* candidate = nullptr;
    double distance = std::numeric_limits<double>::infinity();
    std::size_t seen = 0;
  };
  struct Relatives {
    Nearest sibling;  ///< Another variant on the same target.
    Nearest witness;  ///< The same core on another target.
  };
  struct Average {
    double sum = 0;
    double count = 0;

    /// With a prior that is worth a few observations.
    double Mean(double prior) const { return (sum + 3 * prior) / (count + 3); }
  };
  /// What changing one parameter does that the family's model does not see.
  struct ParameterRecord {
    std::map<std::pair<int, int>, Average> effects;  ///< By the old value and the new.
    Average squared_surprise;
  };

  const Relatives& RelativesOf(const Candidate& candidate);
  std::vector<ParameterRecord>& RecordsOf(const autogemm::Family* family);
  void LearnFromNewTimings();
  Forecast FromSibling(const Candidate& candidate, const Candidate* sibling);
  Forecast FromWitness(const Candidate& candidate, const Relatives& relatives) const;

  const Board& board_;
  std::vector<float> distances_;
  std::vector<Relatives> relatives_;  ///< By Candidate::id.
  std::map<const autogemm::Family*, std::vector<ParameterRecord>> parameters_;
  std::size_t timings_seen_ = 0;
};

}  // namespace clgemm::tuner
