#include "test/tuner/simulation.hpp"

#include <cmath>

namespace clgemm::test {
namespace {

// A number from a standard normal distribution that depends only on its arguments.
double Effect(std::string_view name, int value, int variation) {
  std::uint64_t seed =
      static_cast<std::uint64_t>(value) * 64 + static_cast<std::uint64_t>(variation);
  for (const char letter : name) seed = seed * 131 + static_cast<unsigned char>(letter);
  return testbed::Random(seed).Normal();
}

}  // namespace

autogemm::DeviceTraits WithMemory(autogemm::DeviceTraits device) {
  device.global_memory_bytes = std::int64_t{64} << 30;
  device.max_allocation_bytes = std::int64_t{16} << 30;
  return device;
}

Simulation::Simulation(const autogemm::DeviceTraits& device, const tuner::WorkloadRequest& request,
                       double budget)
    : space(WithMemory(device), std::int64_t{1} << 30),
      targets(tuner::MakeWorkload(space, {}, request, budget).targets),
      options{.budget = budget} {}

double Simulation::Seconds(const database::EntryKey& key, const autogemm::Variant& variant) const {
  const autogemm::Problem problem = space.ProblemOf(key);
  // The effects differ a little with the transposes and the size.
  const int transposes = 2 * static_cast<int>(key.transpose_a) + static_cast<int>(key.transpose_b);
  const int size = static_cast<int>(std::log10(autogemm::FlopCount(problem)) / 2);
  double effect = 0.1 * Effect(variant.family->Name(), 0, 0);
  for (std::size_t index = 0; index < variant.config.size(); ++index) {
    const std::string_view name = variant.family->Space()[index].name;
    const int value = variant.config[index];
    effect += 0.025 * Effect(name, value, 0) + 0.01 * Effect(name, value, 1 + transposes) +
              0.01 * Effect(name, value, 8 + size);
  }
  return variant.EstimateSeconds(space.Device(), problem) * std::exp(0.5 + model_error * effect);
}

tuner::Outcome Simulation::Measure(const tuner::Request& request) {
  return {.seconds = Seconds(request.key, request.variant) * (1 + 0.01 * noise_.Normal())};
}

tuner::SearchResult Simulation::Run(tuner::Runner& runner) {
  return tuner::Search(space, targets, runner, options, *tuner::MakeGreedyStrategy());
}

double Simulation::Speedup(const tuner::SearchResult& result) const {
  double gain = 0;
  for (const tuner::Finding& finding : result.findings) {
    const tuner::Target& target = finding.target;
    gain += target.weight * std::log(Seconds(target.key, target.untuned) /
                                     Seconds(target.key, finding.winner.value_or(target.untuned)));
  }
  return std::exp(gain);
}

}  // namespace clgemm::test
