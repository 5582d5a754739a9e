#include "bench/result.hpp"

#include <cmath>

namespace clgemm::bench {

const Measurement* Result::Find(std::string_view engine) const {
  for (const Measurement& measurement : measurements) {
    if (measurement.engine == engine && measurement.timing.calls > 0) return &measurement;
  }
  return nullptr;
}

std::optional<double> Result::Ratio(std::string_view peer, std::string_view engine) const {
  const Measurement* const theirs = Find(peer);
  const Measurement* const ours = Find(engine);
  if (theirs == nullptr || ours == nullptr) return std::nullopt;
  return theirs->timing.seconds / ours->timing.seconds;
}

std::optional<double> Result::QueuedRatio(std::string_view peer) const {
  if (!Ratio(peer)) return std::nullopt;
  return Find(peer)->QueuedSeconds() / Find(kClgemm)->QueuedSeconds();
}

std::optional<double> Result::Tflops(const Measurement& measurement) const {
  if (measurement.engine == kEmptyKernel || workload.set == kNewShapesSet) return std::nullopt;
  return workload.Flops() / measurement.timing.seconds / 1e12;
}

std::optional<double> GeometricMean(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  double logarithms = 0;
  for (const double value : values) logarithms += std::log(value);
  return std::exp(logarithms / static_cast<double>(values.size()));
}

}  // namespace clgemm::bench
