// The ladder under a family whose plans are bent on purpose, for faults that no real family has on
// every device: refused options, two-stage builds, a generator that throws, and blocks.
#include "library/runtime/prepare/descent.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <stdexcept>

#include "autogemm/families/registry.hpp"
#include "library/opencl/traits.hpp"
#include "library/runtime/session.hpp"
#include "library/runtime/support/log.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/support/device.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::runtime {
namespace {

using autogemm::Config;
using autogemm::DeviceTraits;
using autogemm::Plan;
using autogemm::Problem;
using test::Mentions;

// The reference's plans, after `bend`.
class Bent final : public autogemm::Family {
 public:
  std::string_view Name() const override { return "bent"; }
  autogemm::Tier GetTier() const override { return autogemm::Tier::kPortable; }
  const autogemm::ParameterSpace& Space() const override { return reference_.Space(); }
  autogemm::Refusal Refuses(const DeviceTraits&, const Problem&, const Config&) const override {
    return std::nullopt;
  }
  std::vector<Config> Seeds(const DeviceTraits&, const Problem&) const override { return {}; }
  double EstimateSeconds(const DeviceTraits&, const Problem&, const Config&) const override {
    return 1;
  }
  autogemm::Shape Footprint(const Problem&, const Config&) const override { return {1, 1, 1}; }
  Plan MakePlan(const DeviceTraits& device, const Problem& problem,
                const Config& config) const override {
    Plan plan = reference_.MakePlan(device, problem, config);
    bend(problem, plan);
    return plan;
  }

  std::function<void(const Problem&, Plan&)> bend;

 private:
  const Family& reference_ = *autogemm::ReferenceVariant().family;
};

// Makes a plan wrong: no problem here asks for it.
void ApplyRelu(Plan& plan) {
  std::vector<autogemm::Constant>& constants = plan.launches[0].kernel.constants;
  std::ranges::find(constants, "ACTIVATION", &autogemm::Constant::name)->value = 1;
}

class BentLadder : public testing::Test {
 protected:
  BentLadder() {
    product_.call = {.m = 128, .n = 5, .k = 7, .alpha = 2, .beta = -3};
    testbed::MakeDense(product_.call);
    SetLogSink([this](LogLevel /*level*/, const std::string& message) { log_ += message + '\n'; });
  }
  ~BentLadder() override { SetLogSink({}); }

  // With no local memory, the reference is the only rung below; that spares slow builds.
  DeviceTraits Traits() const {
    DeviceTraits traits = device_.traits;
    traits.local_memory_bytes = 0;
    traits.max_work_group_size = 1;
    traits.kind = autogemm::DeviceKind::kOther;
    return traits;
  }

  cache::DiskCache Disk() const { return {folder_.Path(), cache::kDefaultLimitBytes}; }

  // As a new process would: nothing is remembered but the disk cache. Says whether C is right.
  bool Run(std::int64_t scratch_limit = 1 << 20) {
    Session session(std::make_shared<ContextResources>(device_.context.get(), Traits()), device_.id,
                    opencl::QueryApiVersion(device_.id),
                    std::make_shared<KnownDevice>(Traits(), -1, Disk()));
    const testbed::Operands operands = testbed::RandomOperands(product_, 1);
    const testbed::DeviceOperands buffers(device_.queue.get(), operands);
    const Options options;
    Request request = MakeRequest(buffers.CallFor(product_), options, MathMode::kFp32);
    request.problem.scratch_limit = scratch_limit;
    select::Rung top{{&family_, {}}};
    PlanRung(Traits(), request.problem, top);
    const select::Demands demands;
    Descent descent(session.ladders, request.problem, demands, settings_, Patience::kWait,
                    std::make_shared<Ladder>(top));
    Submission submission(session.resources, device_.queue.get(), options, scratch_limit);
    submission.Bind(request);
    while (const auto refusal = submission.TryEnqueue(descent.Prepare()))
      descent.StepDown(*refusal);
    return testbed::CheckAll(product_, operands, buffers.ReadC()).Passed();
  }

  const test::TestDevice& device_ = test::SharedDevice();
  const test::ScopedFolder folder_;
  testbed::Product product_;
  Settings settings_;
  Bent family_;
  std::string log_;
};

TEST_F(BentLadder, RefusedOptionsAreDroppedBeforeTheVariantIs) {
  family_.bend = [](const Problem&, Plan& plan) {
    plan.launches[0].kernel.options = "-cl-std=CL9.9";
  };
  EXPECT_TRUE(Run());
  EXPECT_TRUE(Mentions(log_, "options: -cl-std=CL9.9"));
  EXPECT_TRUE(Mentions(log_, "proved bent"));
}

TEST_F(BentLadder, AnExceptionInTheGeneratorStepsDown) {
  family_.bend = [](const Problem&, Plan&) { throw std::logic_error("a bug in a family"); };
  EXPECT_TRUE(Run());
  EXPECT_TRUE(Mentions(log_, "the generator failed: a bug in a family"));
  settings_.strict = true;
  EXPECT_TRUE(Mentions(test::MessageOf([&] { Run(); }), "a bug in a family"));
}

TEST_F(BentLadder, OnlyTheSecondStageRunsAndIsCached) {
  static std::string right_binary;
  static int edits;
  edits = 0;
  family_.bend = [](const Problem&, Plan&) {};
  ASSERT_TRUE(Run());
  for (const cache::Item& item : Disk().List()) {
    const std::string digest = item.path.substr(item.path.rfind('.') - 32, 32);
    if (item.label.starts_with("gemm_reference")) right_binary = Disk().Load({digest})->binary;
  }
  if (right_binary.empty()) GTEST_SKIP() << "the driver gives no binaries";
  Disk().Clear();

  static constexpr autogemm::KernelTemplate kTwoStages{
      "gemm_reference", "families/reference/reference.cl", autogemm::Tier::kEditedBinary, nullptr,
      [](std::string_view) {
        ++edits;
        return right_binary;
      }};
  family_.bend = [](const Problem&, Plan& plan) {
    plan.launches[0].kernel.source = &kTwoStages;
    ApplyRelu(plan);
  };
  settings_ = {.strict = true, .prove = false};
  EXPECT_TRUE(Run());
  EXPECT_TRUE(Run());
  EXPECT_EQ(edits, 1);
}

TEST_F(BentLadder, ABinaryThatCannotBeEditedStepsDownAndIsRemembered) {
  static constexpr autogemm::KernelTemplate kTwoStages{
      "gemm_reference", "families/reference/reference.cl", autogemm::Tier::kEditedBinary, nullptr,
      [](std::string_view) -> std::string { throw std::runtime_error("this is not PTX"); }};
  family_.bend = [](const Problem&, Plan& plan) {
    plan.launches[0].kernel.source = &kTwoStages;
    plan.launches[0].kernel.constants.push_back({"FIRST_STAGE", 1});
  };
  EXPECT_TRUE(Run());
  EXPECT_TRUE(Mentions(log_, "this is not PTX"));
  log_.clear();
  EXPECT_TRUE(Run());
  EXPECT_TRUE(Mentions(log_, "within the last day"));
  EXPECT_TRUE(Mentions(log_, "this is not PTX"));
}

TEST_F(BentLadder, AKernelThatOnlyABlockGetsIsProvedToo) {
  family_.bend = [](const Problem& problem, Plan& plan) {
    plan.ReserveScratch(problem.shape.m, 1);
    if (problem.DecidingShape().m == 64) ApplyRelu(plan);
  };
  EXPECT_TRUE(Run(64));
  EXPECT_TRUE(Mentions(log_, "failed its proof"));
}

TEST_F(BentLadder, AProofMayNeedATwinOfTheKernel) {
  family_.bend = [](const Problem& problem, Plan& plan) {
    if (problem.stands_for) plan.launches[0].kernel.constants.push_back({"TWIN", 1});
  };
  settings_.strict = true;
  EXPECT_TRUE(Run());
  EXPECT_TRUE(Mentions(log_, "proved bent"));
}

TEST_F(BentLadder, AFailureAfterTheFirstBlockSaysThatCWasWritten) {
  int group_size_of_second_block = 0;
  family_.bend = [&](const Problem& problem, Plan& plan) {
    plan.ReserveScratch(problem.shape.m, 1);
    if (problem.c.offset == 64) plan.launches[0].group_size = group_size_of_second_block;
  };
  EXPECT_TRUE(Run(64));
  EXPECT_EQ(log_.find("steps down"), std::string::npos);

  group_size_of_second_block = 1 << 24;
  try {
    Run(64);
    ADD_FAILURE() << "it stepped down, and so applied beta twice";
  } catch (const Error& error) {
    EXPECT_TRUE(error.output_modified());
    EXPECT_TRUE(Mentions(error.what(), "part of C may have been written"));
  }
  clFinish(device_.queue.get());
}

}  // namespace
}  // namespace clgemm::runtime
