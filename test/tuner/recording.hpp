// A family whose legal configurations are those of a recording (see record_timings.cpp), so that a
// search can run without a device, and does not change when the real families do.
#pragma once

#include <map>
#include <string_view>

#include "library/tuner/search/space.hpp"
#include "test/tuner/fake_runner.hpp"

namespace clgemm::test {

class Recording : public autogemm::Family {
 public:
  struct Point {
    int kernels = 0;  ///< Equal for points that need the same ones.
    double build_seconds = 0;
    double estimate = 0;
    double foreign_estimate = 0;  ///< By another device's profile; 0 if that refuses it.
    std::vector<double> timings{};
  };
  using Points = std::map<autogemm::Config, Point>;

  /// `file` is in recordings/. Unless `misleading_seed` is 0, the seeds are the other device's, and
  /// the model takes each parameter's values to be about a fifth better or worse than they are.
  Recording(std::string_view file, std::uint64_t misleading_seed);

  const Point& At(const database::EntryKey& key, const autogemm::Config& config) const {
    return shapes.at(key).at(config);
  }

  std::string_view Name() const override { return "recorded"; }
  autogemm::Tier GetTier() const override { return autogemm::Tier::kPortable; }
  const autogemm::ParameterSpace& Space() const override { return space_; }
  autogemm::Refusal Refuses(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                            const autogemm::Config& config) const override;
  std::vector<autogemm::Config> Seeds(const autogemm::DeviceTraits& device,
                                      const autogemm::Problem& problem) const override;
  double EstimateSeconds(const autogemm::DeviceTraits& /*device*/, const autogemm::Problem& problem,
                         const autogemm::Config& config) const override {
    return At(database::KeyOf(problem), config).estimate;
  }
  autogemm::Shape Footprint(const autogemm::Problem& problem,
                            const autogemm::Config& /*config*/) const override {
    return problem.shape;
  }
  autogemm::Plan MakePlan(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                          const autogemm::Config& config) const override;

  Machine machine;
  std::map<database::EntryKey, Points> shapes;

 private:
  void ReadPoint(const std::string& line);

  std::uint64_t misleading_seed_;
  std::vector<std::string> columns_;
  autogemm::ParameterSpace space_;
};

}  // namespace clgemm::test
