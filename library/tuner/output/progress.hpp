// Shows on standard error how a run is going: a bar on a terminal, plain lines elsewhere.
#pragma once

#include <string>

#include "library/tuner/search/search.hpp"

namespace clgemm::tuner {

/// Fits 79 columns.
std::string ProgressBar(const Progress& progress, double budget);

class ProgressDisplay {
 public:
  explicit ProgressDisplay(double budget);
  /// Takes the bar away.
  ~ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

  void Show(const Progress& progress);

 private:
  double budget_;
  bool on_terminal_;
  double next_line_at_ = 0;
};

}  // namespace clgemm::tuner
