// Times every variant of a grid on the best device, and prints a recording for replay_test.cpp.
//
//   clgemm_record_timings FOREIGN_GPU "tiled tile_m=64,128 tile_n=32,64,128" "M N K"...
//
// FOREIGN_GPU is an id of test/autogemm/gpus.hpp, or "neon": the device whose profile the search is
// to be misled by. Products are float and NN.
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "library/tuner/commands/commands.hpp"
#include "library/tuner/workers/pool.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::tuner {
namespace {

constexpr int kRounds = 3;

struct Point {
  Request request;
  std::size_t build = 0;  // The index of the first point that needs the same kernels.
  double build_seconds = 0;
  std::vector<double> microseconds{};
};

std::vector<autogemm::Variant> ExpandGrid(const std::string& grid) {
  std::istringstream words(grid);
  std::vector<std::string> texts(1);
  words >> texts[0];
  for (std::string word; words >> word;) {
    const std::size_t first_value = word.find('=') + 1;
    std::istringstream values(word.substr(first_value));
    const std::vector<std::string> shorter = std::exchange(texts, {});
    for (std::string value; std::getline(values, value, ',');) {
      for (const std::string& text : shorter)
        texts.push_back(fmt::format("{} {}{}", text, word.substr(0, first_value), value));
    }
  }
  std::vector<autogemm::Variant> variants;
  std::ranges::transform(texts, std::back_inserter(variants), autogemm::ParseVariant);
  return variants;
}

std::vector<Point> LegalPoints(const Space& space, const std::string& grid,
                               std::span<const std::string> shapes) {
  std::vector<Point> points;
  std::vector<std::vector<autogemm::KernelSpec>> kernels;
  for (const std::string& shape : shapes) {
    const database::EntryKey key{.shape = ParseRow(shape).shape};
    for (const autogemm::Variant& variant : ExpandGrid(grid)) {
      const std::optional<Work> work = space.WorkOf(space.ProblemOf(key), variant);
      if (!work) continue;
      kernels.push_back(work->kernels);
      const auto build = std::ranges::find(kernels, work->kernels) - kernels.begin();
      points.push_back({{Task::kTime, key, variant}, static_cast<std::size_t>(build)});
    }
  }
  return points;
}

void Measure(Pool& pool, std::vector<Point>& points) {
  int pending = 0;
  for (std::size_t index = 0; index < points.size(); ++index) {
    if (points[index].build != index) continue;
    pool.Submit({Task::kBuild, points[index].request.key, points[index].request.variant});
    ++pending;
  }
  while (pending > 0) {
    for (const Result& built : pool.Collect(pool.Now() + 1)) {
      --pending;
      if (built.outcome.status != Status::kOk) continue;
      std::ranges::find_if(points, [&](const Point& point) {
        return point.request.key == built.request.key &&
               point.request.variant == built.request.variant;
      })->build_seconds = built.outcome.spent;
    }
  }
  // A point's timings lie far apart, so that they hold the device's drift as well as its noise.
  for (int round = 0; round < kRounds; ++round) {
    for (Point& point : points) {
      if (points[point.build].build_seconds == 0) continue;
      const Outcome outcome = pool.Time(point.request, HUGE_VAL);
      if (outcome.status == Status::kOk) point.microseconds.push_back(1e6 * outcome.seconds);
    }
  }
}

void Record(const std::vector<std::string>& arguments) {
  const opencl::Device device = opencl::ChooseDevice("");
  const Space space(device.traits);
  const autogemm::DeviceTraits foreign =
      arguments[1] == "neon" ? test::Cpu(4) : test::TraitsOf(arguments[1]);
  std::vector<Point> points = LegalPoints(space, arguments[2], std::span(arguments).subspan(3));
  Pool pool(device, {.timeout = 60});
  Measure(pool, points);

  fmt::print("# {}, driver {}\n# clgemm_record_timings \"{}\"\n{} {}\nm n k", device.traits.name,
             device.traits.driver_version, fmt::join(std::span(arguments).subspan(1), "\" \""),
             space.OnCpu() ? "cpu" : "gpu", pool.Workers());
  for (const autogemm::Parameter& parameter : points.at(0).request.variant.family->Space())
    fmt::print(" {}", parameter.name);
  fmt::print(" kernels build_seconds estimate foreign_estimate microseconds\n");
  for (const Point& point : points) {
    if (point.microseconds.empty()) continue;
    const autogemm::Problem problem = space.ProblemOf(point.request.key);
    const autogemm::Variant& variant = point.request.variant;
    const auto estimate = [&](const autogemm::DeviceTraits& traits) {
      return variant.Refuses(traits, problem) ? 0 : 1e6 * variant.EstimateSeconds(traits, problem);
    };
    fmt::print("{} {} {} {} {} {:.2f} {:.4g} {:.4g} {:.4g}\n", problem.shape.m, problem.shape.n,
               problem.shape.k, fmt::join(variant.config, " "), point.build,
               points[point.build].build_seconds, estimate(device.traits), estimate(foreign),
               fmt::join(point.microseconds, " "));
  }
}

}  // namespace
}  // namespace clgemm::tuner

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv, argv + argc);
  // The pool's workers are this program too.
  if (argc > 1 && arguments[1] == "worker") return clgemm::tuner::RunCommandLine(argc, argv);
  if (argc < 4) throw std::invalid_argument("give a foreign GPU, a grid and shapes");
  clgemm::tuner::Record(arguments);
} catch (const std::exception& error) {
  std::fprintf(stderr, "clgemm_record_timings: %s\n", error.what());
  return 1;
}
