#include "autogemm/families/registry.hpp"

#include <array>
#include <map>

#include "autogemm/families/general/general.hpp"
#include "autogemm/families/reference/reference.hpp"

namespace clgemm::autogemm {

// Each is defined in the folder of its name.
const Family& DecodingFamily();
const Family& DecodingMmaFamily();
const Family& DirectFamily();
const Family& EmulatedFamily();
const Family& GeneralCpuFamily();
const Family& GeneralGpuFamily();
const Family& GeneralMmaFamily();
const Family& HopperFamily();
const Family& MatrixFamily();
const Family& MmaFamily();
const Family& PackedFamily();
const Family& SkinnyFamily();
const Family& StreamedFamily();
const Family& TiledFamily();

std::span<const Family* const> Families() {
  static const std::array families = {
      &HopperFamily(),      &MmaFamily(),      &MatrixFamily(),    &GeneralMmaFamily(),
      &DecodingMmaFamily(), &TiledFamily(),    &DirectFamily(),    &SkinnyFamily(),
      &DecodingFamily(),    &PackedFamily(),   &StreamedFamily(),  &GeneralGpuFamily(),
      &GeneralCpuFamily(),  &EmulatedFamily(), &ReferenceFamily(),
  };
  return families;
}

const Family* FindFamily(std::string_view name) {
  for (const Family* family : Families()) {
    if (family->Name() == name) return family;
  }
  return nullptr;
}

Variant ReferenceVariant() { return {&ReferenceFamily(), {}}; }

std::optional<Variant> EmulatedVariant(const DeviceTraits& device, const Problem& problem) {
  for (Config& config : EmulatedFamily().Seeds(device, problem)) {
    Variant variant{&EmulatedFamily(), std::move(config)};
    if (!variant.Refuses(device, problem)) return variant;
  }
  return std::nullopt;
}

std::optional<Variant> GeneralVariant(const DeviceTraits& device, const Problem& problem) {
  for (const Family* family : Families()) {
    if (family->AsGeneral() == nullptr) continue;
    for (Config& config :
         family->AsGeneral()->Choices(device, AsSeenBy(*family, device, problem))) {
      Variant variant{family, std::move(config)};
      if (!variant.Refuses(device, problem)) return variant;
    }
  }
  return std::nullopt;
}

std::vector<Variant> RankedSeeds(const DeviceTraits& device, const Problem& problem) {
  std::multimap<double, Variant> by_estimate;
  for (const Family* family : Families()) {
    for (Config& config : family->Seeds(device, AsSeenBy(*family, device, problem))) {
      Variant variant{family, std::move(config)};
      if (variant.Refuses(device, problem)) continue;
      const double seconds = variant.EstimateSeconds(device, problem);
      by_estimate.emplace(seconds, std::move(variant));
    }
  }
  std::vector<Variant> ranked;
  ranked.reserve(by_estimate.size());
  for (auto& [seconds, variant] : by_estimate) ranked.push_back(std::move(variant));
  return ranked;
}

}  // namespace clgemm::autogemm
