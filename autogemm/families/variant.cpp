#include "autogemm/families/variant.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "autogemm/families/reference/reference.hpp"
#include "autogemm/families/registry.hpp"
#include "autogemm/parts/repack/decode.hpp"

namespace clgemm::autogemm {
namespace {

const Family& RequireFamily(std::string_view name) {
  if (const Family* family = FindFamily(name)) return *family;
  std::vector<std::string_view> names;
  for (const Family* family : Families()) names.push_back(family->Name());
  throw std::invalid_argument(
      fmt::format("unknown kernel family \"{}\"; there are {}", name, fmt::join(names, ", ")));
}

std::size_t RequireParameter(const Family& family, std::string_view name) {
  if (const auto index = FindParameter(family.Space(), name)) return *index;
  std::vector<std::string_view> names;
  for (const Parameter& parameter : family.Space()) names.push_back(parameter.name);
  throw std::invalid_argument(fmt::format("{} has no parameter \"{}\"; it has [{}]", family.Name(),
                                          name, fmt::join(names, ", ")));
}

std::string_view TakeWord(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(word.size());
  return word;
}

std::pair<std::string, int> ParseAssignment(std::string_view word) {
  if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
    const char* const end = word.data() + word.size();
    int value = 0;
    const auto [stop, error] = std::from_chars(word.data() + equals + 1, end, value);
    if (error == std::errc() && stop == end) return {std::string(word.substr(0, equals)), value};
  }
  throw std::invalid_argument(fmt::format("\"{}\" is not of the form name=number", word));
}

// A proof is too small to reach a driver's loop limit, so this bound errs on the safe side.
std::int64_t DeepestK(const DeviceTraits& device, const Problem& problem, Tier tier) {
  constexpr int kIterationsPerStepOfATile = 255;
  if (tier != Tier::kReference) return device.loop_limit / kIterationsPerStepOfATile;
  const Shape& shape = problem.shape;
  const std::int64_t elements_per_work_item =
      CeilDiv(shape.m * shape.n * shape.batch, kMaxReferenceWorkItems);
  const std::int64_t group_search = problem.listed ? 32 : shape.batch;
  return device.loop_limit / elements_per_work_item - 8 - (problem.HasGroups() ? group_search : 0);
}

}  // namespace

Refusal Variant::Refuses(const DeviceTraits& device, const Problem& problem) const {
  if (NeedsFp64(problem.InputType()) && !device.has_fp64) return "the device has no FP64";
  if (family->GetTier() != Tier::kReference) {
    const Shape& shape = problem.shape;
    if (shape.k == 0 && family->AsGeneral() == nullptr) return "there is no product to compute";
    if (std::max({shape.m, shape.n, shape.k, shape.batch}) > kMaxExtent) {
      return fmt::format("an extent is past {}", kMaxExtent);
    }
  }
  if (device.loop_limit > 0) {
    const std::int64_t deepest = DeepestK(device, problem, family->GetTier());
    if (problem.shape.k > deepest) {
      return fmt::format("the driver silently ends loops after {} iterations, so k is at most {}",
                         device.loop_limit, deepest);
    }
  }
  if (!family->NeedsDecoding(device, problem)) return family->Refuses(device, problem, config);
  if (Refusal refusal = WhyNotDecoded(problem)) return refusal;
  return family->Refuses(device, AsDecoded(problem), config);
}

double Variant::EstimateSeconds(const DeviceTraits& device, const Problem& problem) const {
  if (!family->NeedsDecoding(device, problem))
    return family->EstimateSeconds(device, problem, config);
  return DecodeSeconds(device, problem) +
         family->EstimateSeconds(device, AsDecoded(problem), config);
}

Plan Variant::MakePlan(const DeviceTraits& device, const Problem& problem,
                       PlaceInColumn place) const {
  if (!family->NeedsDecoding(device, problem))
    return family->PlanBlock(device, problem, config, place);
  // The decoded inputs lie behind the family's own scratch, whose size a first plan tells.
  const std::int64_t start = family->MakePlan(device, AsDecoded(problem), config).scratch_bytes;
  Plan plan = family->MakePlan(device, AsDecoded(problem, start), config);
  PrependDecoding(device, problem, plan);
  return plan;
}

Problem AsSeenBy(const Family& family, const DeviceTraits& device, const Problem& problem) {
  return family.NeedsDecoding(device, problem) ? AsDecoded(problem) : problem;
}

Variant MakeVariant(std::string_view family,
                    const std::vector<std::pair<std::string, int>>& parameters) {
  Variant variant{&RequireFamily(family), {}};
  const ParameterSpace& space = variant.family->Space();
  variant.config = DefaultConfig(space);
  for (const auto& [name, value] : parameters) {
    const std::size_t index = RequireParameter(*variant.family, name);
    const std::vector<int>& values = space[index].values;
    if (std::find(values.begin(), values.end(), value) == values.end()) {
      throw std::invalid_argument(fmt::format("{} of {} cannot be {}; it takes {}", name, family,
                                              value, fmt::join(values, ", ")));
    }
    variant.config[index] = value;
  }
  return variant;
}

std::string ToString(const Variant& variant) {
  std::string text(variant.family->Name());
  const ParameterSpace& space = variant.family->Space();
  for (std::size_t index = 0; index < space.size(); ++index) {
    text += fmt::format(" {}={}", space[index].name, variant.config[index]);
  }
  return text;
}

Variant ParseVariant(std::string_view text) {
  const std::string_view family = TakeWord(text);
  std::vector<std::pair<std::string, int>> parameters;
  for (std::string_view word = TakeWord(text); !word.empty(); word = TakeWord(text)) {
    parameters.push_back(ParseAssignment(word));
  }
  return MakeVariant(family, parameters);
}

}  // namespace clgemm::autogemm
