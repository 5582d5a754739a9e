// Checks the kernels that a variant runs for a problem.
#include <map>

#include "autogemm/families/planning.hpp"
#include "clgemm/clgemm.hpp"
#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"
#include "library/tuner/workers/worker.hpp"

namespace clgemm::tuner {
namespace {

// Offsets and margins of this many elements keep the alignment, and so the kernels.
constexpr std::int64_t kMargin = autogemm::kMaxAlignment;
// Up to here, every element and every guard value is checked; a sample is of larger products.
constexpr double kMostTermsCheckedFully = 1 << 24;

testbed::Product Hardened(testbed::Product product, double beta) {
  Call& call = product.call;
  call.a.offset += kMargin;
  call.b.offset += 2 * kMargin;
  call.c.offset += 3 * kMargin;
  if (call.d) call.d->offset += 4 * kMargin;
  const double imaginary = autogemm::IsComplex(call.input) ? 1 : 0;
  call.alpha = {2, imaginary};
  call.beta = beta * AnyScalar(1, imaginary);
  for (auto& item : product.items)
    std::tie(item.alpha, item.beta) = std::pair(call.alpha, call.beta);
  return product;
}

// One that runs the winner's own kernels is preferred, since the choice of kernels goes by size.
testbed::Product RaggedProduct(const Space& space, const Request& request) {
  const autogemm::Problem problem = space.ProblemOf(request.key, request.details);
  autogemm::Problem small = autogemm::ProofProblem(problem, request.variant);
  small.stands_for.reset();
  if (space.SharesKernels(problem, small, request.variant)) return testbed::ProductOf(small);

  database::EntryKey nudged = request.key;
  for (std::int64_t* extent : {&nudged.shape.m, &nudged.shape.n, &nudged.shape.k}) {
    if (*extent > 2 * kMargin && *extent % kMargin == 0) *extent -= kMargin;
  }
  testbed::Product product = ProductOf(WithWholeBlocks(nudged), request.details);
  if (space.SharesKernels(problem, space.ProblemOf(product), request.variant)) return product;
  return space.WorkOf(small, request.variant) ? testbed::ProductOf(small)
                                              : ProductOf(request.key, request.details);
}

}  // namespace

std::optional<std::string> Verify(cl_command_queue queue, const Space& space,
                                  const Request& request, const std::function<void()>& on_running) {
  static std::map<autogemm::InputTypes, testbed::OperandPool> pools;  // They are slow to make.
  // Kernels take another path for beta 0.
  const std::array products = {Hardened(RaggedProduct(space, request), -3),
                               Hardened(ProductOf(request.key, request.details), 0)};
  for (const testbed::Product& product : products) {
    Prepare(queue, product.ToCall(), WithVariant(product.ToOptions(), request));
  }
  on_running();
  for (const testbed::Product& product : products) {
    const Call& call = product.call;
    const bool fully =
        static_cast<double>(call.m * call.n) * static_cast<double>(call.k * call.batch_count) <=
        kMostTermsCheckedFully;
    const testbed::Operands operands =
        fully ? testbed::RandomOperands(product, 1)
              : pools.try_emplace(request.key.type, request.key.type, 1).first->second.For(product);
    const testbed::DeviceOperands buffers(queue, operands);
    Gemm(queue, buffers.CallFor(product), WithVariant(buffers.OptionsFor(product), request));
    const testbed::Verdict verdict =
        fully ? testbed::CheckAll(product, operands, buffers.ReadC())
              : testbed::SampledCheck(product, operands).Check(buffers.Reader());
    if (!verdict.Passed()) return testbed::Describe(product) + ": " + testbed::Describe(verdict);
  }
  return std::nullopt;
}

}  // namespace clgemm::tuner
