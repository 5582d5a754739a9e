// The candidates that are worth a thought, and what each is worth. Seeds start it; it grows by the
// neighbours of each target's best variants, by what does well on similar targets, and by restarts.
#pragma once

#include <vector>

#include "library/tuner/search/forecast.hpp"

namespace clgemm::tuner {

struct Prospect {
  Candidate* candidate = nullptr;
  double value = 0;    ///< The expected gain, times the target's weight.
  double seconds = 0;  ///< Of one call, as predicted.
};

class Frontier {
 public:
  Frontier(Board& board, std::uint64_t seed);

  /// Takes in the board's new timings, and returns the untimed candidates that hold any promise.
  std::vector<Prospect> Survey();
  Prospect Appraise(Candidate& candidate);

  /// Offers kernels that have just been built to the other targets that could use them.
  void Share(const Candidate& built);
  /// Adds random variants for about `count` targets, chosen by weight.
  void Restart(int count);

 private:
  struct Front {
    std::vector<Candidate*> open{};
    std::vector<Row*> nearest{};
    std::size_t timings_seen = 0;
  };
  struct Marks {
    bool open = false;
    bool hinted = false;
    bool expanded = false;
  };

  Marks& MarksOf(const Candidate& candidate);
  Candidate* Offer(Row& row, const autogemm::Variant& variant);
  void Seed(Row& row);
  void SpreadGoodTimings(Row& row);
  void ExpandBest(Row& row);
  std::vector<Prospect> KeepBest(Row& row);

  Board& board_;
  Forecaster forecaster_;
  testbed::Random random_;
  std::vector<Front> fronts_;  ///< By Row::index.
  std::vector<Marks> marks_;   ///< By Candidate::id.
};

}  // namespace clgemm::tuner
