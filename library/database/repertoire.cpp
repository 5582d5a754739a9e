// Every entry votes for its variant's design. Where no entry is near, the seed with the lowest
// estimate gets a vote in its place. The repertoire is the designs that, between them, most
// resemble all that were voted for.
#include "library/database/repertoire.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "autogemm/families/registry.hpp"
#include "autogemm/parts/vectors.hpp"
#include "library/database/tunings.hpp"

namespace clgemm::database {
namespace {

using autogemm::DeviceTraits;
using autogemm::Problem;
using autogemm::Shape;
using autogemm::Variant;

// A problem with at most so many rows or columns is thin, and has designs of its own.
constexpr std::int64_t kThin = 8;
constexpr std::int64_t kWide = 1024;

// Of the products on which designs are compared.
constexpr std::int64_t kTilesOnASide = 64;
constexpr std::int64_t kShallow = 256;
constexpr std::int64_t kDeep = 4096;

constexpr int kProbes = 48;
constexpr float kNearProbe = 2;  // In doublings of an extent.

// A dense problem of another shape, which keeps what decides whether a design can run at all.
Problem Resized(const Problem& problem, const Shape& shape) {
  EntryKey key = KeyOf(problem);
  key.shape = shape;
  Problem resized = ProblemOf(key);
  resized.listed = problem.listed;
  if (problem.scratch_limit == 0) resized.scratch_limit = 0;
  return resized;
}

// A problem that stands for all that share a repertoire.
Problem KindOf(const Problem& problem) {
  const Shape& shape = problem.DecidingShape();
  Shape kind{kWide, kWide, kWide};
  if (std::min(shape.m, shape.n) <= kThin) (shape.m < shape.n ? kind.m : kind.n) = kThin;
  return Resized(problem, kind);
}

bool IsThin(const Problem& kind) { return kind.shape.m != kind.shape.n; }

// The aim is at most a hundred kernels for a type's wide problems. A design makes one or two for
// aligned operands, and about five more for the rest, or more in float and narrower types.
std::size_t SeatsFor(const Problem& problem, const Problem& kind) {
  if (IsThin(kind)) return 10;
  if (autogemm::IsAligned(problem)) return 20;
  if (autogemm::SizeOf(kind.InputType()) < 4) return 11;
  return kind.InputType() == DataType::kFloat ? 12 : 13;
}

// Wide problems like the same designs whatever their transposes. A thin one depends on how its
// large input lies.
bool IsOfKind(const EntryKey& key, const Problem& kind) {
  const Shape& shape = key.shape;
  if (!IsThin(kind)) return std::min(shape.m, shape.n) > kThin;
  return kind.shape.m == kThin ? shape.m <= 2 * kThin && key.transpose_b == kind.b.transpose
                               : shape.n <= 2 * kThin && key.transpose_a == kind.a.transpose;
}

// The probes are spread evenly over the logarithms of the extents, by steps that never line up.
Problem Probe(const Problem& kind, int index) {
  const auto extent = [&](std::int64_t of_kind, double step) {
    const double place = std::fmod(0.5 + index * step, 1.0);
    if (of_kind == kThin) return std::int64_t{1} << static_cast<int>(4 * place);
    return 16 * static_cast<std::int64_t>(std::exp2(9 * place));
  };
  return Resized(
      kind, {extent(kind.shape.m, 0.8192), extent(kind.shape.n, 0.671), extent(kWide, 0.5497)});
}

struct Nominee {
  Variant design;
  LogShape footprint{};
  float shallow_cost = 0;  // The logarithm of its estimate for many tiles with a short k.
  double votes = 0;
};

float Unlikeness(const Nominee& x, const Nominee& y) {
  if (&x == &y) return 0;
  const auto apart = [&](std::size_t axis) {
    return std::abs(x.footprint[axis] - y.footprint[axis]);
  };
  // Designs with one tile may still differ in how many work-groups share a compute unit.
  const float pace = apart(0) + apart(1) == 0 ? std::abs(x.shallow_cost - y.shallow_cost) : 0;
  return (x.design.family == y.design.family ? 0.15F : 2.15F) + 0.6F * (apart(0) + apart(1)) +
         0.2F * apart(2) + 4 * pace;
}

class Election {
 public:
  Election(const DeviceTraits& device, const Problem& kind) : device_(device), kind_(kind) {}

  void CountEntries(const Table& table, MathMode mode) {
    const std::span<const Table::Row> rows = table.Rows(kind_.InputType(), mode);
    // The few shapes that a user has tuned must not drown in a shipped table's many. Entries of
    // FP32 serve other modes too, but only where tensor cores do not pay.
    const double weight = (mode == kind_.mode ? 1 : 0.1) *
                          std::max(1.0, kProbes / static_cast<double>(rows.size() + 1));
    for (const Table::Row& row : rows) {
      const Entry& entry = row.entry;
      if (!IsOfKind(entry.key, kind_) || entry.variant.Refuses(device_, kind_)) continue;
      const Problem own = ProblemOf(entry.key);
      if (entry.variant.Refuses(device_, own)) continue;
      voters_.emplace_back(
          &entry, Repertoire::StandIn{
                      .design = Vote(entry.variant, weight),
                      .slowness = entry.seconds / entry.variant.EstimateSeconds(device_, own)});
      if (mode == kind_.mode) measured_.push_back(row.log_shape);
    }
  }

  void CountSeeds() {
    Problem unscheduled = kind_;
    unscheduled.shape.k = 0;  // It saves the families from fitting a schedule to each seed.
    std::vector<Variant> seeds;
    for (const autogemm::Family* family : autogemm::Families()) {
      if (family->GetTier() == autogemm::Tier::kReference) continue;
      for (autogemm::Config& config : family->Seeds(device_, unscheduled)) {
        seeds.push_back({family, std::move(config)});
      }
    }
    for (int index = 0; index < kProbes; ++index) {
      const Problem probe = Probe(kind_, index);
      if (IsMeasured(LogShapeOf(probe.shape))) continue;
      const Variant* best = nullptr;
      double least = std::numeric_limits<double>::infinity();
      for (const Variant& seed : seeds) {
        autogemm::Config config = seed.config;
        const double seconds = seed.family->FitSchedule(device_, probe, config, false);
        if (seconds < least) std::tie(best, least) = std::pair(&seed, seconds);
      }
      if (best != nullptr) Vote(*best, 1);
    }
  }

  Repertoire Result(std::size_t seats) const {
    const std::vector<std::size_t> elected = Elect(seats);
    Repertoire repertoire;
    for (const std::size_t index : elected)
      repertoire.designs.push_back(Describe(nominees_[index].design));
    for (auto [entry, stand_in] : voters_) {
      const auto unlikeness = [&, own = stand_in.design](std::size_t index) {
        return Unlikeness(nominees_[own], nominees_[index]);
      };
      const auto likest = std::ranges::min_element(elected, {}, unlikeness);
      stand_in.design = static_cast<std::size_t>(likest - elected.begin());
      stand_in.unlikeness = unlikeness(*likest);
      repertoire.stand_ins.emplace(entry, stand_in);
    }
    return repertoire;
  }

 private:
  // Returns the nominee's index.
  std::size_t Vote(const Variant& variant, double weight) {
    Variant design{variant.family, variant.family->DesignOf(variant.config)};
    const auto index = static_cast<std::size_t>(
        std::ranges::find(nominees_, design, &Nominee::design) - nominees_.begin());
    if (index == nominees_.size()) {
      const Shape footprint = design.family->Footprint(kind_, design.config);
      const Shape shallow{kTilesOnASide * footprint.m, kTilesOnASide * footprint.n, kShallow};
      const double cost = std::log2(design.EstimateSeconds(device_, Resized(kind_, shallow)));
      nominees_.push_back({std::move(design), LogShapeOf(footprint), static_cast<float>(cost)});
    }
    nominees_[index].votes += weight;
    return index;
  }

  Repertoire::Design Describe(const Variant& variant) const {
    const auto seconds = [&](const Shape& shape) {
      return variant.EstimateSeconds(device_, Resized(kind_, shape));
    };
    const Shape tile = variant.family->Footprint(kind_, variant.config);
    const Shape large{kTilesOnASide * tile.m, kTilesOnASide * tile.n, kDeep};
    const double least = seconds({16, 16, 16});
    return {variant, tile, least,
            (seconds(large) - least) / static_cast<double>(large.m * large.n * large.k)};
  }

  bool IsMeasured(const LogShape& probe) const {
    return std::ranges::any_of(measured_, [&](const LogShape& shape) {
      return std::ranges::equal(shape, probe,
                                [](float x, float y) { return std::abs(x - y) <= kNearProbe; });
    });
  }

  // One at a time, the design that adds most to how well the votes are served.
  std::vector<std::size_t> Elect(std::size_t seats) const {
    const std::size_t count = nominees_.size();
    std::vector<float> service;  // How much of the second's votes the first would serve.
    service.reserve(count * count);
    for (const Nominee& design : nominees_) {
      for (const Nominee& wanted : nominees_) {
        const float distance = 1 + Unlikeness(design, wanted);
        service.push_back(static_cast<float>(wanted.votes) / (distance * distance));
      }
    }
    std::vector<float> served(count);
    std::vector<std::size_t> elected;
    while (elected.size() < std::min(seats, count)) {
      std::vector<float> gains(count);
      for (std::size_t wanted = 0; wanted < count; ++wanted) {
        for (std::size_t design = 0; design < count; ++design) {
          gains[design] += std::max(service[design * count + wanted] - served[wanted], 0.0F);
        }
      }
      elected.push_back(static_cast<std::size_t>(std::ranges::max_element(gains) - gains.begin()));
      for (std::size_t wanted = 0; wanted < count; ++wanted) {
        served[wanted] = std::max(served[wanted], service[elected.back() * count + wanted]);
      }
    }
    return elected;
  }

  const DeviceTraits& device_;
  const Problem& kind_;
  std::vector<Nominee> nominees_;
  // Until the result is known, a stand-in's design is the index of the entry's own nominee.
  std::vector<std::pair<const Entry*, Repertoire::StandIn>> voters_;
  std::vector<LogShape> measured_;
};

}  // namespace

double Repertoire::Design::SecondsAtBest(const Shape& shape) const {
  const auto covered = [](std::int64_t extent, std::int64_t edge) {
    return static_cast<double>(autogemm::RoundUp(extent, edge));
  };
  return least_seconds + seconds_per_product * covered(shape.m, tile.m) * covered(shape.n, tile.n) *
                             static_cast<double>(shape.k) * static_cast<double>(shape.batch);
}

const Repertoire& Repertoires::For(const DeviceTraits& device, const Problem& problem,
                                   std::span<const Table> tables) {
  const Problem kind = KindOf(problem);
  const std::size_t seats = SeatsFor(problem, kind);
  Key key{
      KeyOf(kind), seats, kind.listed, kind.scratch_limit == 0, device.allows_vendor_instructions,
      device.name};
  const std::scoped_lock lock(mutex_);
  if (const auto made = made_.find(key); made != made_.end()) return made->second;
  Election election(device, kind);
  for (const Table& table : tables) {
    election.CountEntries(table, kind.mode);
    if (kind.mode != MathMode::kFp32) election.CountEntries(table, MathMode::kFp32);
  }
  election.CountSeeds();
  return made_.emplace(std::move(key), election.Result(seats)).first->second;
}

}  // namespace clgemm::database
