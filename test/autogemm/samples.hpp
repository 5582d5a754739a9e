// Descriptions of devices, and seeded random problems and variants for them.
#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "autogemm/families/registry.hpp"

namespace clgemm::test {

autogemm::DeviceTraits NvidiaGpu(int architecture);
/// Under a driver that takes none of its own instructions.
autogemm::DeviceTraits AmdGpu();
/// Of the GPU in gpus.hpp with this id.
autogemm::DeviceTraits TraitsOf(std::string_view id);
/// OpenCL 1.1, no FP64, work-groups of 64 and 8 KiB of local memory.
autogemm::DeviceTraits SmallGpu();
autogemm::DeviceTraits Cpu(int float_vector_width);
std::vector<autogemm::DeviceTraits> AllDevices();

/// A dense column-major problem; `transposes` is "NT" or the like.
autogemm::Problem Dense(autogemm::InputTypes type, const char* transposes,
                        const autogemm::Shape& shape, MathMode mode = MathMode::kFp32);

/// The family's seeds, or what a general family has in their place.
std::vector<autogemm::Config> StartingPoints(const autogemm::Family& family,
                                             const autogemm::DeviceTraits& device,
                                             const autogemm::Problem& problem);

class Sampler {
 public:
  explicit Sampler(unsigned seed) : random_(seed) {}

  /// Any transposes, extents up to 8192, alignment, batch and epilogue.
  autogemm::Problem Problem(autogemm::InputTypes types, MathMode mode);
  /// The same, with any type that the device has.
  autogemm::Problem Problem(const autogemm::DeviceTraits& device);
  /// With mixed inputs, or FP8.
  autogemm::Problem MixedProblem();

  /// Gives one of those problems any of the rarer steps of the epilogue, and perhaps groups.
  autogemm::Problem Extended(autogemm::Problem problem);

  /// A seed of the family with some parameters changed; empty if none can run the problem.
  std::optional<autogemm::Variant> Variant(const autogemm::Family& family,
                                           const autogemm::DeviceTraits& device,
                                           const autogemm::Problem& problem);

  std::int64_t Below(std::size_t bound) { return static_cast<std::int64_t>(random_() % bound); }

 private:
  std::int64_t Extent();

  std::mt19937 random_;
};

std::string Describe(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                     const autogemm::Variant& variant);

}  // namespace clgemm::test
