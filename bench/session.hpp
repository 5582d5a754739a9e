// Measures workloads with a number of engines: checks each engine's result, then times them in
// turn.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/engines/engine.hpp"
#include "library/opencl/handles.hpp"

namespace clgemm::bench {

/// A device with a context and a queue of its own.
class Site {
 public:
  explicit Site(const opencl::Device& device);
  const OpenClSite& Get() const { return site_; }

 private:
  opencl::Context context_;
  opencl::Queue queue_;
  OpenClSite site_;
};

/// The peers that are tried on a device unless the user names others.
std::vector<std::string> DefaultPeers(const autogemm::DeviceTraits& device);

/// `peer` is "cublas", "openblas" or "clblast". Returns why it is absent, if it is.
std::optional<std::string> AddPeer(const std::string& peer, const OpenClSite& site,
                                   Engines& engines);

class Session {
 public:
  /// Makes the data and the expected results, on all cores.
  Session(autogemm::DeviceTraits device, Engines engines, std::vector<Workload> workloads,
          std::uint64_t seed);

  const Engines& engines() const { return engines_; }

  /// Spends about `seconds` on each engine. What goes wrong is recorded, not thrown.
  Result Measure(std::size_t index, double seconds);

 private:
  /// Engines that gave a right result, with their places among the result's measurements.
  using Verified = std::vector<std::pair<std::size_t, std::function<void()>>>;

  /// The same for a single product, which an engine may have several ways to make.
  struct Entrant {
    std::size_t place = 0;
    const Engine* engine = nullptr;
    std::vector<Way> ways{};
    std::vector<double> errors{};  ///< Of each way.
  };

  const testbed::OperandPool& PoolFor(const Workload& workload) const;
  Result Verify(std::size_t workload, std::vector<Entrant>& entrants);
  /// Adds the way if it gives a right result, and else throws.
  static void Admit(const testbed::Product& product, const testbed::Operands& operands,
                    const testbed::SampledCheck& check, Way way, Entrant& entrant);
  /// Of each entrant's fastest way, with `depth` calls for each wait. Also gives that way's index.
  std::vector<std::pair<Timing, std::size_t>> Race(const std::vector<Entrant>& entrants,
                                                   const Call& call, int depth,
                                                   double seconds) const;
  TimingRules RulesFor(double seconds) const;
  Result MeasureProgram(const Workload& workload, double seconds) const;
  void Time(const Verified& verified, double seconds, Result& result) const;

  autogemm::DeviceTraits device_;
  Engines engines_;
  std::vector<Workload> workloads_;
  std::uint64_t seed_;
  std::map<std::pair<autogemm::InputTypes, testbed::Distribution>,
           std::optional<testbed::OperandPool>>
      pools_;
  std::vector<std::optional<testbed::SampledCheck>> checks_;  ///< Of products that fit.
};

}  // namespace clgemm::bench
