#include "test/tuner/recording.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <span>
#include <sstream>

#include "autogemm/emit/embedded_file.hpp"
#include "library/testbed/random.hpp"

namespace clgemm {
std::span<const EmbeddedFile> RecordedTimings();
}  // namespace clgemm

namespace clgemm::test {

Recording::Recording(std::string_view file, std::uint64_t misleading_seed)
    : misleading_seed_(misleading_seed) {
  std::istringstream text{
      std::string(std::ranges::find(RecordedTimings(), file, &EmbeddedFile::path)->contents)};
  std::string line;
  while (text.peek() == '#') std::getline(text, line);
  text >> line >> machine.workers >> std::ws;
  machine.builds_disturb_timing = line == "cpu";

  std::getline(text, line);
  std::istringstream header(line);
  columns_.assign(std::istream_iterator<std::string>(header), {});
  for (auto name = columns_.begin() + 3; *name != "kernels"; ++name)
    space_.push_back({*name, {}, 0, ""});
  while (std::getline(text, line)) ReadPoint(line);
  for (autogemm::Parameter& parameter : space_) std::ranges::sort(parameter.values);
}

void Recording::ReadPoint(const std::string& line) {
  std::istringstream row(line);
  database::EntryKey key;
  row >> key.shape.m >> key.shape.n >> key.shape.k;
  autogemm::Config config;
  double error = 0;
  for (autogemm::Parameter& parameter : space_) {
    row >> config.emplace_back();
    const auto value = static_cast<std::uint64_t>(config.back());
    error += 0.2 * testbed::Random((misleading_seed_ * 16 + config.size()) * 1024 + value).Normal();
    if (std::ranges::count(parameter.values, config.back()) == 0)
      parameter.values.push_back(config.back());
  }
  Point& point = shapes[key][config];
  row >> point.kernels >> point.build_seconds >> point.estimate >> point.foreign_estimate;
  point.estimate *= 1e-6 * (misleading_seed_ == 0 ? 1 : std::exp(error));
  for (double microseconds = 0; row >> microseconds;) point.timings.push_back(1e-6 * microseconds);
}

autogemm::Refusal Recording::Refuses(const autogemm::DeviceTraits& /*device*/,
                                     const autogemm::Problem& problem,
                                     const autogemm::Config& config) const {
  const auto found = shapes.find(database::KeyOf(problem));
  if (found != shapes.end() && found->second.contains(config)) return std::nullopt;
  return "it was not recorded";
}

// The eight that the profile likes best.
std::vector<autogemm::Config> Recording::Seeds(const autogemm::DeviceTraits& /*device*/,
                                               const autogemm::Problem& problem) const {
  std::multimap<double, autogemm::Config> ranked;
  for (const auto& [config, point] : shapes.at(database::KeyOf(problem))) {
    const double estimate = misleading_seed_ == 0 ? point.estimate : point.foreign_estimate;
    if (estimate > 0) ranked.emplace(estimate, config);
  }
  std::vector<autogemm::Config> seeds;
  for (auto next = ranked.begin(); next != ranked.end() && seeds.size() < 8; ++next)
    seeds.push_back(next->second);
  return seeds;
}

autogemm::Plan Recording::MakePlan(const autogemm::DeviceTraits& /*device*/,
                                   const autogemm::Problem& problem,
                                   const autogemm::Config& config) const {
  autogemm::Launch launch{};
  launch.kernel.constants = {{"KERNELS", At(database::KeyOf(problem), config).kernels}};
  std::ranges::transform(config, std::back_inserter(launch.arguments), autogemm::Argument::Long);
  return {.launches = {launch}};
}

}  // namespace clgemm::test
