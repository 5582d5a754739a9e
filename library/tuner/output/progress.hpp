// Shows on standard error how a run is going: one bar on a terminal, a dozen lines elsewhere.
#pragma once

#include <string>

#include "library/tuner/search/search.hpp"

namespace clgemm::tuner {

/// Fits 79 columns.
std::string ProgressBar(const Progress& progress, double budget);

std::function<void(const Progress&)> ProgressDisplay(double budget);
void EraseProgress();

}  // namespace clgemm::tuner
