#include "library/runtime/choice.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "autogemm/families/planning.hpp"
#include "autogemm/families/registry.hpp"
#include "library/runtime/support/failure.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::DeviceTraits;
using autogemm::Problem;
using autogemm::Variant;

constexpr std::string_view kUntuned = "default";

Variant ParseWish(std::string_view wish) {
  try {
    return autogemm::ParseVariant(wish);
  } catch (const std::invalid_argument& error) {
    throw Error(kInvalidArgument, fmt::format("the variant is not valid: {}", error.what()));
  }
}

Rung ScalingRung() { return {autogemm::ReferenceVariant(), "the call only scales C"}; }

Rung PinnedRung(const DeviceTraits& device, const Problem& problem, std::string_view wish) {
  Variant variant = ParseWish(wish);
  if (problem.shape.k == 0) return ScalingRung();
  const auto reject = [&](Status code, const std::string& why) {
    throw Error(code, fmt::format("variant \"{}\" cannot run {} on {}: {}", ToString(variant),
                                  Describe(problem), device.name, why));
  };
  if (const autogemm::Refusal refusal = variant.Refuses(device, problem)) {
    reject(kInvalidArgument, *refusal);
  }
  if (!FitsScratch(device, problem, variant)) {
    reject(kInvalidWorkspace, fmt::format("it needs more than the {} bytes of scratch at hand",
                                          problem.scratch_limit));
  }
  return {std::move(variant), "asked for by name"};
}

Rung SelectedRung(const DeviceTraits& device, const Problem& problem,
                  const database::Tunings& tunings) {
  Rung rung = select::FirstRung(device, problem, tunings);
  if (FitsScratch(device, problem, rung.variant)) return rung;
  const std::string reason =
      fmt::format("the best default that keeps to {} bytes of scratch", problem.scratch_limit);
  for (Variant& seed : autogemm::RankedSeeds(device, problem)) {
    if (seed.family->GetTier() == autogemm::Tier::kReference) continue;
    if (FitsScratch(device, problem, seed)) return {std::move(seed), reason};
  }
  for (Rung& lower : select::LowerRungs(device, problem, rung.variant)) {
    if (FitsScratch(device, problem, lower.variant)) return {std::move(lower.variant), reason};
  }
  return {autogemm::ReferenceVariant(), reason};
}

}  // namespace

bool IsPinned(std::string_view wish) { return !wish.empty() && wish != kUntuned; }

Rung ChooseFirstRung(DeviceState& device, const Problem& problem, std::string_view wish,
                     bool strict) {
  if (IsPinned(wish)) return PinnedRung(device.traits, problem, wish);
  if (problem.shape.k == 0) return ScalingRung();
  if (const auto refusal = autogemm::ReferenceVariant().Refuses(device.traits, problem)) {
    throw Error(kInvalidArgument, fmt::format("no kernel can run {} on {}: {}", Describe(problem),
                                              device.traits.name, *refusal));
  }
  try {
    const database::Tunings none;
    return SelectedRung(device.traits, problem, wish == kUntuned ? none : device.Tunings());
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    const std::string reason =
        fmt::format("selection for {} failed: {}", Describe(problem), error.what());
    if (strict) throw Error(kInternalError, reason);
    Log(LogLevel::kWarning, reason);
    return {autogemm::ReferenceVariant(), reason};
  }
}

bool FitsScratch(const DeviceTraits& device, const Problem& problem, const Variant& variant) {
  try {
    return !autogemm::PlanInBlocks(device, problem, variant).empty();
  } catch (const std::exception&) {
    return true;
  }
}

}  // namespace clgemm::runtime
