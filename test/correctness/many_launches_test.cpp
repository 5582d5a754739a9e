// Many launches in a row, with changing buffers and shapes and from several queues. Stale
// descriptors, shared scratch and barrier races show only then.
#include <gtest/gtest.h>

#include <future>
#include <list>
#include <vector>

#include "clgemm/clgemm.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "test/correctness/settings.hpp"
#include "test/correctness/subject.hpp"
#include "test/support/device.hpp"

namespace clgemm::test {
namespace {

constexpr int kQueues = 3;
constexpr int kJobsPerQueue = 10;
constexpr int kPasses = 12;

struct Job {
  testbed::Product product;
  testbed::Operands operands;
  testbed::Array right_result{};  ///< Empty until one has been checked.
};

/// Aligned like the problem that chose the variant, so that few kernels serve all of them.
Job RandomJob(const Subject& subject, const autogemm::Problem& model, testbed::Random& random) {
  const std::size_t most_steps = SharedDevice().IsGpu() ? 80 : 12;
  const std::size_t least_steps = subject.mode == MathMode::kEmulated ? 8 : 2;  // For its k.
  const auto extent = [&] {
    return static_cast<std::int64_t>(16 * random.LogUniform(least_steps, most_steps));
  };
  testbed::Product product = testbed::ProductOf(
      subject.DenseProblem(model.a.transpose, model.b.transpose, {extent(), extent(), extent()}));
  product.call.beta = random.Pick({0, 1});
  const testbed::OperandPool pool(subject.input, random.Bits(), testbed::Distribution::kNormal,
                                  testbed::OperandPool::Periods::kShort);
  return {product, pool.For(product)};
}

/// Enqueues all jobs, on new buffers, before it waits for any. Empty if all is well.
std::string RunPass(cl_command_queue queue, std::vector<Job>& jobs, const std::string& variant) {
  std::list<testbed::DeviceOperands> buffers;
  for (const Job& job : jobs) buffers.emplace_back(queue, job.operands);
  auto buffer = buffers.begin();
  for (const Job& job : jobs) {
    Options options = buffer->OptionsFor(job.product);
    options.variant = variant;
    Gemm(queue, (buffer++)->CallFor(job.product), options);
  }
  buffer = buffers.begin();
  for (Job& job : jobs) {
    testbed::Array result = (buffer++)->ReadC();
    if (SameBits(result, job.right_result)) continue;
    const testbed::Verdict verdict = CheckAll(job.product, job.operands, result);
    if (!verdict.Passed()) return Describe(job.product) + "\n" + Describe(verdict);
    job.right_result = std::move(result);
  }
  return "";
}

void RunQueue(const Subject& subject, const autogemm::Problem& model, const std::string& variant,
              std::uint64_t seed) {
  const opencl::Queue queue = opencl::CreateQueue(SharedDevice().context.get(), SharedDevice().id);
  testbed::Random random(seed);
  std::vector<Job> jobs;
  while (jobs.size() < kJobsPerQueue) jobs.push_back(RandomJob(subject, model, random));
  for (int pass = 0; pass < kPasses; ++pass) {
    random.Shuffle(jobs);
    ASSERT_EQ(RunPass(queue.get(), jobs, variant), "") << "pass " << pass << " of " << variant;
  }
}

using ManyLaunches = SubjectTest;

TEST_P(ManyLaunches, StayRight) {
  if (!GetSettings().heavy) GTEST_SKIP() << kNotHeavy;
  testbed::Random random(GetSettings().seed * 100 + GetParam().index);
  const Transpose transpose_a = random.Pick({Transpose::kNo, Transpose::kYes});
  const Transpose transpose_b = random.Pick({Transpose::kNo, Transpose::kYes});
  const autogemm::Problem model =
      GetParam().DenseProblem(transpose_a, transpose_b, {1024, 1024, 1024});
  const auto variant = GetParam().BestVariant(model);
  if (!variant) GTEST_SKIP() << "the family does not take this problem";

  std::vector<std::future<void>> queues;
  for (int i = 0; i < kQueues; ++i) {
    queues.push_back(
        std::async(std::launch::async, RunQueue, GetParam(), model, *variant, random.Bits()));
  }
  for (std::future<void>& queue : queues) queue.get();
}

/// The library's own choice for one type, and every type of the families whose kernels hold state
/// or synchronise by hand.
std::vector<Subject> SubjectsAtRisk() {
  std::vector<Subject> subjects =
      SubjectsOf({DataType::kFloat, DataType::kDouble, DataType::kHalf, DataType::kInt8});
  std::erase_if(subjects, [](const Subject& subject) {
    if (subject.family == nullptr) return subject.input != DataType::kHalf;
    const autogemm::Tier tier = subject.family->GetTier();
    return tier == autogemm::Tier::kReference ||
           (tier == autogemm::Tier::kPortable && subject.index != 0);
  });
  return subjects;
}

INSTANTIATE_TEST_SUITE_P(, ManyLaunches, testing::ValuesIn(SubjectsAtRisk()), NameOfTest);

}  // namespace
}  // namespace clgemm::test
