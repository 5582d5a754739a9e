#include "library/select/ladder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "autogemm/families/planning.hpp"
#include "autogemm/families/registry.hpp"
#include "clgemm/error.hpp"
#include "library/select/selection.hpp"

namespace clgemm::select {
namespace {

using autogemm::DeviceTraits;
using autogemm::Problem;
using autogemm::Tier;
using autogemm::Variant;

void DropOptions(autogemm::Plan& plan) {
  for (autogemm::Launch& launch : plan.launches) launch.kernel.options.clear();
}

Rung ReferenceRung(const DeviceTraits& device, const Problem& problem, std::string reason) {
  Rung rung{autogemm::ReferenceVariant(), std::move(reason)};
  PlanRung(device, problem, rung);
  return rung;
}

Variant ParseNamedVariant(std::string_view text) {
  try {
    return autogemm::ParseVariant(text);
  } catch (const std::invalid_argument& error) {
    throw Error(kInvalidArgument, fmt::format("the variant is not valid: {}", error.what()));
  }
}

Rung NamedRung(const DeviceTraits& device, const Problem& problem, Variant variant) {
  Rung rung{std::move(variant), "asked for by name"};
  if (PlanRung(device, problem, rung)) return rung;
  const autogemm::Refusal refusal = rung.variant.Refuses(device, problem);
  throw Error(
      refusal ? kInvalidArgument : kInvalidWorkspace,
      fmt::format("variant \"{}\" cannot run {} on {}: {}", ToString(rung.variant),
                  Describe(problem), device.name,
                  refusal.value_or(fmt::format("it needs more than the {} bytes of scratch at hand",
                                               problem.scratch_limit))));
}

Rung SelectedRung(const DeviceTraits& device, const Problem& problem,
                  const database::Tunings& tunings) {
  if (const auto refusal = autogemm::ReferenceVariant().Refuses(device, problem)) {
    throw Error(kInvalidArgument, fmt::format("no kernel can run {} on {}: {}", Describe(problem),
                                              device.name, *refusal));
  }
  Choice best = BestVariant(device, problem, tunings);
  Rung rung{std::move(best.variant), std::move(best.reason)};
  if (PlanRung(device, problem, rung)) return rung;

  const std::string reason =
      fmt::format("the best default that keeps to {} bytes of scratch", problem.scratch_limit);
  for (Variant& seed : autogemm::RankedSeeds(device, problem)) {
    Rung fitting{std::move(seed), reason};
    if (!fitting.IsReference() && PlanRung(device, problem, fitting)) return fitting;
  }
  rung = LowerRungs(device, problem, {}, rung).front();
  rung.reason = reason;
  return rung;
}

Rung InterimRung(const DeviceTraits& device, const Problem& problem) {
  if (std::optional<Variant> general = autogemm::GeneralVariant(device, problem)) {
    Rung rung{*std::move(general), "the general kernel"};
    if (PlanRung(device, problem, rung)) return rung;
  }
  return ReferenceRung(device, problem, "no general kernel takes this problem");
}

}  // namespace

Tier Rung::GetTier() const {
  Tier tier = variant.family->GetTier();
  for (const autogemm::Plan& plan : plans) tier = std::max(tier, TierOf(plan));
  return tier;
}

std::int64_t Rung::ScratchBytes() const {
  std::int64_t bytes = 0;
  for (const autogemm::Plan& plan : plans) bytes = std::max(bytes, plan.scratch_bytes);
  return bytes;
}

std::vector<autogemm::KernelSpec> Rung::Kernels() const {
  std::vector<autogemm::KernelSpec> kernels;
  for (const autogemm::Plan& plan : plans) {
    for (const autogemm::Launch& launch : plan.launches) {
      if (std::ranges::count(kernels, launch.kernel) == 0) kernels.push_back(launch.kernel);
    }
  }
  return kernels;
}

std::string Rung::CompilerOptions() const {
  for (const autogemm::KernelSpec& kernel : Kernels()) {
    if (!kernel.options.empty()) return kernel.options;
  }
  return {};
}

bool PlanRung(const DeviceTraits& device, const Problem& problem, Rung& rung) {
  if (rung.portable && device.allows_vendor_instructions) {
    return PlanRung(WithoutVendorInstructions(device), problem, rung);
  }
  try {
    if (rung.variant.Refuses(device, problem)) return false;
    rung.plans = autogemm::PlanInBlocks(device, problem, rung.variant, &rung.blocks);
    rung.seconds = rung.variant.EstimateSeconds(device, problem);
  } catch (const std::exception&) {
    rung.planning_failure = std::current_exception();
    return true;
  }
  if (rung.plain) std::ranges::for_each(rung.plans, DropOptions);
  return !rung.plans.empty();
}

Rung TopRung(const DeviceTraits& device, const Problem& problem, const Demands& demands,
             const database::Tunings& tunings) {
  if (demands.interim) return InterimRung(device, problem);
  const Variant named = demands.NamesVariant() ? ParseNamedVariant(demands.variant) : Variant{};
  if (problem.shape.k == 0) return ReferenceRung(device, problem, "the call only scales C");
  const auto rung_for = [&](const Problem& limited) {
    return demands.NamesVariant() ? NamedRung(device, limited, named)
                                  : SelectedRung(device, limited, tunings);
  };
  // Families keep a margin below a limit, so the best plan is tried first. Any limit that holds it
  // then gets it, which is what WorkspaceSize promises.
  Problem unlimited = problem;
  unlimited.scratch_limit = std::max(device.max_allocation_bytes, problem.scratch_limit);
  Rung best = rung_for(unlimited);
  if (best.ScratchBytes() <= problem.scratch_limit) return best;
  return rung_for(problem);
}

std::vector<Rung> LowerRungs(const DeviceTraits& device, const Problem& problem,
                             const Demands& demands, const Rung& top) {
  if (top.IsReference() || demands.NamesVariant()) return {};
  std::vector<Rung> rungs;
  if (demands.interim) {
    Rung general = InterimRung(device, problem);
    if (general.variant != top.variant && !general.IsReference())
      rungs.push_back(std::move(general));
    rungs.push_back(ReferenceRung(device, problem, "the last resort"));
    return rungs;
  }
  // A portable family may use a vendor's instructions for speed. Down here it does not, since they
  // may be what the driver refused.
  const DeviceTraits portable = WithoutVendorInstructions(device);
  const auto add = [&](Variant variant, const char* reason) {
    const Tier tier = variant.family->GetTier();
    if (tier > top.GetTier() || tier == Tier::kReference) return;
    if (variant == top.variant && tier == top.GetTier()) return;
    if (std::ranges::count(rungs, variant, &Rung::variant) > 0) return;
    Rung rung{std::move(variant), reason, tier == Tier::kPortable};
    if (PlanRung(device, problem, rung)) rungs.push_back(std::move(rung));
  };
  // Other drivers than NVIDIA's may find a tile too large for their registers or work-groups.
  if (device.kind == autogemm::DeviceKind::kGpu && device.ptx_architecture == 0) {
    const auto area = [&](const Variant& variant) {
      const autogemm::Shape tile = variant.family->Footprint(problem, variant.config);
      return tile.m * tile.n;
    };
    for (Variant& seed : autogemm::RankedSeeds(device, problem)) {
      if (seed.family != top.variant.family || 4 * area(seed) > area(top.variant)) continue;
      add(std::move(seed), "a smaller tile of the same family");
      break;
    }
  }
  std::set<const autogemm::Family*> ranked;
  for (const DeviceTraits* traits : {&device, &portable}) {
    for (Variant& seed : autogemm::RankedSeeds(*traits, problem)) {
      if ((seed.family->GetTier() == Tier::kPortable) != (traits == &portable)) continue;
      if (ranked.insert(seed.family).second) add(std::move(seed), "its family's default");
    }
  }
  for (const autogemm::Family* family : autogemm::Families()) {
    if (std::optional<autogemm::Config> config = family->Conservative(device, problem)) {
      add({family, *std::move(config)}, "its family's most cautious configuration");
    }
  }
  std::ranges::stable_sort(rungs, std::greater<>(), &Rung::GetTier);
  rungs.push_back(ReferenceRung(device, problem, "the last resort"));
  return rungs;
}

Rung ProofOf(const DeviceTraits& device, const Rung& rung) {
  const DeviceTraits traits = rung.portable ? WithoutVendorInstructions(device) : device;
  Rung proof{rung.variant};
  std::vector<autogemm::Shape> shapes;
  // A block may get other kernels than the whole would, and those at the edges others again.
  for (const Problem& block : rung.blocks) {
    if (std::ranges::count(shapes, block.shape) > 0) continue;
    shapes.push_back(block.shape);
    for (const Problem& small : autogemm::ProofProblems(traits, block, rung.variant)) {
      proof.blocks.push_back(small);
      proof.plans.push_back(rung.variant.MakePlan(traits, small));
      if (rung.plain) DropOptions(proof.plans.back());
    }
  }
  return proof;
}

}  // namespace clgemm::select
