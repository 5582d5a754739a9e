// A problem's ladder: the variant that it gets, and those that follow if the driver refuses that
// one, each with its plans.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "autogemm/emit/description.hpp"
#include "library/database/tunings.hpp"

namespace clgemm::select {

/// What a caller's options say about the choice.
struct Demands {
  std::string_view variant{};  ///< As Options::variant.
  /// For the kernels that run until the problem's own have been built: a general one, which serves
  /// every problem of its types, and below that the reference.
  bool interim = false;

  /// A variant that is asked for by name runs or fails.
  bool NamesVariant() const { return !variant.empty() && variant != "default"; }
  bool operator==(const Demands&) const = default;
};

struct Rung {
  autogemm::Variant variant{};
  std::string reason{};   ///< Why it is here, in words.
  bool portable = false;  ///< Planned without the vendor's instructions.
  bool plain = false;     ///< Built without the compiler options that its family asks for.

  /// One plan for each block of C, which is the whole unless scratch is short.
  std::vector<autogemm::Problem> blocks{};
  std::vector<autogemm::Plan> plans{};
  double seconds = 0;  ///< As its family estimates.
  /// What the family threw in place of planning. Whoever tries the rung reports it.
  std::exception_ptr planning_failure{};

  bool IsReference() const { return variant.family->GetTier() == autogemm::Tier::kReference; }
  autogemm::Tier GetTier() const;
  std::int64_t ScratchBytes() const;
  /// In the order of their first launches, without repeats.
  std::vector<autogemm::KernelSpec> Kernels() const;
  /// The first that any of its kernels has; empty if none has any.
  std::string CompilerOptions() const;
};

/// Fills in the rung's plans. False if its variant cannot run the problem within the scratch limit.
bool PlanRung(const autogemm::DeviceTraits& device, const autogemm::Problem& problem, Rung& rung);

/// Throws clgemm::Error if the variant that is asked for is not valid or cannot run the problem.
Rung TopRung(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
             const Demands& demands, const database::Tunings& tunings);

/// What to try after `top`, in order and without repeats: never a higher tier, and last the
/// reference. Empty if `top` is the reference. It ranks every seed, so call it only when needed.
std::vector<Rung> LowerRungs(const autogemm::DeviceTraits& device, const autogemm::Problem& problem,
                             const Demands& demands, const Rung& top);

/// The same variant on small problems with known answers, which are its blocks. It has the rung's
/// kernels, or in rare cases, such as leading dimensions of many millions, their closest twins.
Rung ProofOf(const autogemm::DeviceTraits& device, const Rung& rung);

}  // namespace clgemm::select
