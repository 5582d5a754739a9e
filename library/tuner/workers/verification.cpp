#include "library/tuner/workers/verification.hpp"

#include "autogemm/families/planning.hpp"
#include "clgemm/clgemm.hpp"
#include "library/testbed/describe.hpp"

namespace clgemm::tuner {
namespace {

using autogemm::Problem;

// Offsets and margins of this many elements keep the alignment, and so the kernels.
constexpr std::int64_t kMargin = autogemm::kMaxAlignment;
// Up to here, every element and every guard value is checked; a sample is of larger products.
constexpr double kMostTermsCheckedFully = 1 << 24;

testbed::Product HardProduct(Problem problem) {
  problem.a.offset += kMargin;
  problem.b.offset += 2 * kMargin;
  problem.c.offset += 3 * kMargin;
  testbed::Product product = testbed::ProductOf(problem);
  const double imaginary = autogemm::IsComplex(problem.InputType()) ? 1 : 0;
  product.call.alpha = {2, imaginary};
  product.call.beta = {-3, imaginary};
  return product;
}

}  // namespace

// One that runs the winner's own kernels is preferred, since the choice of kernels goes by size.
std::optional<Problem> Verifier::RaggedProblem(const database::EntryKey& key,
                                               const autogemm::Variant& variant) const {
  const Problem problem = space_.ProblemOf(key);
  Problem small = autogemm::ProofProblem(problem, variant);
  small.stands_for.reset();
  if (space_.SharesKernels(problem, small, variant)) return small;

  database::EntryKey nudged = key;
  for (std::int64_t* extent : {&nudged.shape.m, &nudged.shape.n, &nudged.shape.k}) {
    if (*extent > 2 * kMargin && *extent % kMargin == 0) *extent -= kMargin;
  }
  if (space_.SharesKernels(problem, space_.ProblemOf(nudged), variant)) {
    return nudged == key ? std::nullopt : std::optional(space_.ProblemOf(nudged));
  }
  return space_.WorkOf(small, variant) ? std::optional(small) : std::nullopt;
}

testbed::Verdict Verifier::Check(const testbed::Product& product, const Options& options) {
  const Call& call = product.call;
  const bool fully =
      static_cast<double>(call.m * call.n) * static_cast<double>(call.k * call.batch_count) <=
      kMostTermsCheckedFully;
  const testbed::Operands operands =
      fully ? testbed::RandomOperands(product, 1)
            : pools_.try_emplace(call.input, call.input, 1).first->second.For(product);
  const testbed::DeviceOperands buffers(queue_, operands);
  Gemm(queue_, buffers.CallFor(product), options);
  return fully ? testbed::CheckAll(product, operands, buffers.ReadC())
               : testbed::SampledCheck(product, operands).Check(buffers.Reader());
}

std::optional<std::string> Verifier::Verify(const database::EntryKey& key,
                                            const autogemm::Variant& variant,
                                            const std::function<void()>& on_running) {
  const Problem whole = space_.ProblemOf(key);
  std::vector<testbed::Product> products = {
      HardProduct(RaggedProblem(key, variant).value_or(whole)), HardProduct(whole)};
  // Kernels take another path for beta 0, and that is the one that was timed.
  products.back().call.beta = 0;
  const Options options{.math_mode = key.mode, .variant = autogemm::ToString(variant)};
  for (const testbed::Product& product : products) Prepare(queue_, product.ToCall(), options);
  on_running();
  for (const testbed::Product& product : products) {
    const testbed::Verdict verdict = Check(product, options);
    if (!verdict.Passed()) return testbed::Describe(product) + ": " + testbed::Describe(verdict);
  }
  return std::nullopt;
}

}  // namespace clgemm::tuner
