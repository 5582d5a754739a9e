#include "bench/routines/contest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "library/testbed/describe.hpp"
#include "library/testbed/device_operands.hpp"

namespace clgemm::bench {
namespace {

using testbed::Array;

void MirrorLowerTriangle(Array& square, std::size_t n) {
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t i = j + 1; i < n; ++i) square.Set(j + i * n, square.Get(i + j * n));
  }
}

// TRMM and TRSM work in place, so timing applies the triangle thousands of times. With signs on the
// diagonal and little below it, B neither overflows nor fades, yet a term that is left out shows.
void MakeGentleTriangle(Array& square, std::size_t n) {
  const double scale = 0x1p-7 / std::sqrt(static_cast<double>(n));
  for (std::size_t j = 0; j < n; ++j) {
    for (std::size_t i = 0; i < n; ++i) {
      const double value = square.Get(i + j * n).real();
      square.Set(i + j * n, i < j ? 0 : i == j ? std::copysign(1, value) : value * scale);
    }
  }
}

// The operands of the product that equals the routine.
testbed::Operands OperandsOf(const Workload& workload, std::uint64_t seed) {
  const BlasRoutine routine = *RoutineOf(workload);
  const Call& call = workload.product.call;
  testbed::Operands operands = testbed::OperandPool(call.input, seed).For(workload.product);
  if (routine == BlasRoutine::kSyrk) operands.b = operands.a;
  if (routine < BlasRoutine::kSymm) return operands;
  Array square(call.input, call.m * call.m);
  for (std::size_t i = 0; i < square.size(); ++i) square.Set(i, operands.a.Get(i));
  (routine == BlasRoutine::kSymm ? MirrorLowerTriangle : MakeGentleTriangle)(square, call.m);
  operands.a = std::move(square);
  return operands;
}

testbed::Verdict CheckRoutine(const Workload& workload, testbed::Operands operands, Array result,
                              std::uint64_t seed) {
  const std::optional<BlasRoutine> routine = RoutineOf(workload);
  if (routine == BlasRoutine::kSyrk) MirrorLowerTriangle(result, workload.product.call.m);
  // A solution is right if the triangle times it gives B back.
  if (routine == BlasRoutine::kTrsm) std::swap(operands.b, result);
  return testbed::SampledCheck(workload.product, operands, seed)
      .Check([&](std::size_t offset, std::span<std::byte> bytes) {
        const std::size_t size = result.element_size();
        for (std::size_t at = 0; at < bytes.size(); at += size) {
          std::memcpy(&bytes[at], result.Element((offset + at) / size), size);
        }
      });
}

std::shared_ptr<Buffer> Upload(const Contestant& contestant, const Array& array) {
  std::shared_ptr<Buffer> buffer = contestant.allocate(array.size() * array.element_size());
  buffer->WriteStart(array.bytes());
  testbed::Replicate(
      array, [&](std::size_t offset, std::size_t bytes) { buffer->CopyStartTo(offset, bytes); });
  return buffer;
}

}  // namespace

std::vector<Contestant> ContestantsFor(const Workload& workload, const OpenClSite& site,
                                       const Engines& engines) {
  const bool from_host = workload.set == kHostSet;
  std::vector<Contestant> contestants = {from_host ? BlasFront(site) : ClgemmRoutines(site)};
  for (const auto& engine : engines) {
    if (engine->info().name == kOpenBlas) contestants.push_back(OpenBlasRoutines());
#ifdef CLGEMM_CUDA_LIBRARY_DIR
    if (engine->info().name == kCublas) {
      contestants.push_back(from_host ? CublasXt(site) : CublasRoutines(site));
    }
#endif
  }
  return contestants;
}

Result HoldContest(const Workload& workload, const std::vector<Contestant>& contestants,
                   const autogemm::DeviceTraits& device, double seconds, std::uint64_t seed) {
  const BlasRoutine routine = *RoutineOf(workload);
  const DataType type = workload.product.call.input;
  const std::size_t n = workload.product.call.m;
  const testbed::Operands operands = OperandsOf(workload, seed);
  const std::size_t sets = RotationCount(workload.product, device.cache_bytes);
  Result result{workload, sets};
  std::vector<std::function<void()>> calls;
  std::vector<std::size_t> places;
  for (const Contestant& contestant : contestants) {
    Measurement& measurement = result.measurements.emplace_back();
    measurement.engine = contestant.name;
    if (contestant.name == kClgemm) measurement.variant = "each product's own";
    try {
      const auto a = Upload(contestant, operands.a.Resized(n * n * sets));
      const auto b = Upload(contestant, operands.b);
      const auto c = Upload(contestant, routine >= BlasRoutine::kTrmm ? operands.b : operands.c);
      auto call = [=, &contestant, turn = std::size_t{0}]() mutable {
        contestant.run(
            {routine, type, n, a->Handle(), turn++ % sets * n * n, b->Handle(), c->Handle()});
      };
      call();
      Array output(type, n * workload.product.call.n);
      c->Read(0, output.bytes());
      const testbed::Verdict verdict = CheckRoutine(workload, operands, std::move(output), seed);
      if (!verdict.Passed()) {
        throw std::runtime_error(fmt::format("{}, {}", kWrongResultFault, Describe(verdict)));
      }
      measurement.error = verdict.RelativeError();
      calls.emplace_back(call);
      places.push_back(result.measurements.size() - 1);
    } catch (const std::exception& error) {
      measurement.fault = error.what();
    }
  }
  TimingRules rules{seconds};
  if (device.kind == autogemm::DeviceKind::kCpu) rules.between_blocks = WaitUntilThreadsSleep;
  const std::vector<Timing> timings = TimeInTurn(calls, rules);
  for (std::size_t i = 0; i < places.size(); ++i) {
    result.measurements[places[i]].timing = timings[i];
    result.measurements[places[i]].fault = timings[i].fault;
  }
  return result;
}

}  // namespace clgemm::bench
