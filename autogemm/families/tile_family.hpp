// What the GPU families share: each work-group computes a tile of C over a slice of k, after the
// inputs have been repacked if that is needed or wanted. A family adds only its product kernel.
#pragma once

#include <map>
#include <mutex>

#include "autogemm/families/family.hpp"
#include "autogemm/parts/cost/cost_model.hpp"

namespace clgemm::autogemm {

/// The form in which a product kernel takes its inputs.
struct InputForm {
  int min_alignment = 1;             ///< Of columns, in bytes.
  bool prefers_whole_lines = false;  ///< Columns that start on cache lines are much faster.
  bool needs_k_major = false;
  bool prefers_k_major = false;
  bool prefers_outer_major = false;
  bool takes_planes = false;  ///< Those of the math mode, if it has several.
};

/// What the product kernel has to do, after repacking and splitting k.
struct TileJob {
  const Problem& original;
  Problem problem;
  Tiling tiling;
  std::int64_t tiles = 0;        ///< Counting each slice and item.
  std::int64_t whole_tiles = 0;  ///< The first of `tiles`, which are not sliced though the rest is.
  bool merges = false;           ///< The kernel adds up its slices itself.
  std::int64_t band = 1;         ///< Rows of tiles that are walked together.
  std::vector<Argument> arguments{};  ///< TILE_PARAMETERS of work.cl.
};

class TileFamily : public Family {
 public:
  const ParameterSpace& Space() const final { return space_; }
  Refusal Refuses(const DeviceTraits& device, const Problem& problem,
                  const Config& config) const final;
  std::vector<Config> Seeds(const DeviceTraits& device, const Problem& problem) const final;
  double EstimateSeconds(const DeviceTraits& device, const Problem& problem,
                         const Config& config) const final;
  Config DesignOf(Config config) const final;
  double FitSchedule(const DeviceTraits& device, const Problem& problem, Config& design,
                     bool thorough) const final;
  Shape Footprint(const Problem& problem, const Config& config) const final;
  Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                const Config& config) const final;

 protected:
  /// The space is `kernel_parameters` followed by widths, split_k, band, repack and merge.
  explicit TileFamily(ParameterSpace kernel_parameters);

  /// Seeds with only the kernel's own parameters set: by default those of the device's profile.
  virtual std::vector<Config> KernelSeeds(const DeviceTraits& device, const Problem& problem) const;

  /// The type that a matrix instruction would multiply; empty if the math mode allows none.
  static std::optional<DataType> MatrixTypeOf(const Problem& problem);

  /// Whether a split k is added up in the product kernel, which then has to stage its tile.
  static bool MayMerge(const Config& config);

  /// A launch with one work-group for each tile.
  static Launch LaunchOverTiles(KernelSpec kernel, const TileJob& job);

  /// Whether an offset within a tile can pass 32 bits: WIDE_OFFSETS of tile_loads.cl.
  static bool NeedsWideOffsets(const TileJob& job);

 private:
  /// Whether it takes more local memory than the driver reports, on a GPU where nobody has tried
  /// that.
  bool NeedsUntriedMemory(const DeviceTraits& device, const Problem& problem,
                          const Config& config) const;

  struct Schedule;
  class ScheduleSearch;
  Schedule MakeSchedule(const DeviceTraits& device, const Problem& problem, const Config& config,
                        const Tiling& tiling) const;

  /// The kernel's own constraints. Work-group size and local memory are checked from its Tiling.
  virtual Refusal KernelRefuses(const DeviceTraits& device, const Problem& problem,
                                const Config& config) const = 0;
  /// The tile's extents must not depend on the device.
  virtual Tiling GetTiling(const DeviceTraits& device, const Problem& problem,
                           const Config& config) const = 0;
  virtual InputForm GetInputForm(const Problem& problem) const = 0;
  virtual Launch MakeLaunch(const DeviceTraits& device, const TileJob& job, const Config& config,
                            Plan& plan) const = 0;

  ParameterSpace space_;
  mutable std::mutex mutex_;
  mutable std::map<const SeedList*, std::vector<Config>> parsed_seeds_;
};

}  // namespace clgemm::autogemm
