#include "autogemm/families/reference/reference.hpp"

#include <algorithm>

#include "autogemm/parts/call.hpp"
#include "autogemm/parts/schedule/groups.hpp"

namespace clgemm::autogemm {
namespace {

constexpr KernelTemplate kReferenceKernel{"gemm_reference", "families/reference/reference.cl",
                                          Tier::kReference};

class Reference final : public Family {
 public:
  std::string_view Name() const override { return "reference"; }
  Tier GetTier() const override { return Tier::kReference; }

  const ParameterSpace& Space() const override {
    static const ParameterSpace space;
    return space;
  }

  bool ReadsAsStored(const DeviceTraits& /*device*/, const Problem& /*problem*/) const override {
    return true;
  }

  Refusal Refuses(const DeviceTraits& /*device*/, const Problem& /*problem*/,
                  const Config& /*config*/) const override {
    return std::nullopt;
  }

  std::vector<Config> Seeds(const DeviceTraits& /*device*/,
                            const Problem& /*problem*/) const override {
    return {Config{}};
  }

  // Pessimistic on purpose: it should be chosen only when nothing else can run.
  double EstimateSeconds(const DeviceTraits& /*device*/, const Problem& problem,
                         const Config& /*config*/) const override {
    return 1.0 + FlopCount(problem) * 1e-9;
  }

  Shape Footprint(const Problem& /*problem*/, const Config& /*config*/) const override {
    return {1, 1, 1};
  }

  Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                const Config& /*config*/) const override {
    // The driver picks the work-group size. Some compile anew for each size they pick, so the
    // launch is a multiple of a large one.
    constexpr std::int64_t kGranule = 256;
    // Clover picks sizes that leave llvmpipe's last vector part empty, and its lanes then go wrong.
    const bool on_llvmpipe = device.loop_limit > 0;
    const std::int64_t elements = problem.HasGroups()
                                      ? MostTilesOfGroups(problem, 1, 1)
                                      : problem.shape.m * problem.shape.n * problem.shape.batch;
    return {{{.kernel = GemmKernel(kReferenceKernel, problem, {}),
              .work_items = std::min(RoundUp(elements, kGranule), kMaxReferenceWorkItems),
              .group_size = on_llvmpipe ? 32 : 0,
              .arguments = GemmArguments(problem, {Argument::Long(elements)})}}};
  }
};

}  // namespace

const Family& ReferenceFamily() {
  static const auto& family = *new Reference;
  return family;
}

}  // namespace clgemm::autogemm
