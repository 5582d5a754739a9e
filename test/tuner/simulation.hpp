// A made-up device for tests of the search. Its times follow the families' estimates, bent by
// effects of each parameter that the estimates do not know and that only a search can find.
#pragma once

#include "library/testbed/random.hpp"
#include "library/tuner/search/search.hpp"
#include "library/tuner/workload/workload.hpp"
#include "test/tuner/fake_runner.hpp"

namespace clgemm::test {

/// The sample devices have none.
autogemm::DeviceTraits WithMemory(autogemm::DeviceTraits device);

class Simulation {
 public:
  Simulation(const autogemm::DeviceTraits& device, const tuner::WorkloadRequest& request,
             double budget);

  /// Without noise.
  double Seconds(const database::EntryKey& key, const autogemm::Variant& variant) const;
  /// With noise of one percent; never fails.
  tuner::Outcome Measure(const tuner::Request& request);

  tuner::SearchResult Run(tuner::Runner& runner);
  /// Of the winners over the untuned variants, by true times: the weighted geometric mean.
  double Speedup(const tuner::SearchResult& result) const;

  tuner::Space space;
  std::vector<tuner::Target> targets;
  tuner::SearchOptions options;
  /// Scales the effects that the estimates do not know. At 1, each is about 3% for a parameter.
  double model_error = 1;

 private:
  testbed::Random noise_{1};
};

}  // namespace clgemm::test
