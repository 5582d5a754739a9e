#include "bench/programs/player.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "library/platform/parallel.hpp"
#include "library/testbed/describe.hpp"

namespace clgemm::bench {
namespace {

using testbed::Product;
using testbed::Role;

std::size_t ExtentOf(const Stream& calls, Role role) {
  std::size_t extent = 1;
  for (const Product& call : calls) extent = std::max(extent, testbed::ExtentOf(call, role));
  return extent;
}

/// Moves the results of the first call, the last and some others behind all the rest in C, as far
/// as there is room. Returns those calls.
std::vector<std::size_t> SetResultsApart(Stream& calls, std::size_t most_buffer_bytes,
                                         std::uint64_t seed) {
  constexpr std::size_t kMostChecked = 24;
  constexpr std::size_t kGranule = 256;  // A result keeps its alignment, and so its kernel.
  constexpr std::size_t kLeastRoom = std::size_t{32} << 20;
  if (calls.size() == 1) return {0};
  std::vector<std::size_t> candidates(calls.size() - 2);
  std::iota(candidates.begin(), candidates.end(), std::size_t{1});
  testbed::Random(seed).Shuffle(candidates);
  candidates.insert(candidates.begin(), {0, calls.size() - 1});

  std::size_t end = ExtentOf(calls, Role::kC);
  const auto size = static_cast<std::size_t>(autogemm::SizeOf(calls.front().call.output));
  const std::size_t room = std::min(3 * end + kLeastRoom, most_buffer_bytes / size - kGranule);
  std::vector<std::size_t> moved;
  for (const std::size_t index : candidates) {
    Product call = calls[index];
    std::size_t& offset = MatrixOf(call.call, Role::kC).offset;
    offset = (end / kGranule + 1) * kGranule + offset % kGranule;
    if (testbed::ExtentOf(call, Role::kC) > room) continue;
    end = testbed::ExtentOf(call, Role::kC);
    calls[index] = call;
    moved.push_back(index);
    if (moved.size() == kMostChecked) break;
  }
  if (moved.empty()) throw std::runtime_error("no buffer has room for a result to be checked");
  return moved;
}

/// Puts the counts of all grouped calls in one array, and points each call to its own.
testbed::Array GatherRowCounts(Stream& calls) {
  std::vector<std::int32_t> all;
  for (Product& call : calls) {
    if (call.row_counts.empty()) continue;
    call.call.row_counts = RowCounts{.offset = all.size()};
    all.insert(all.end(), call.row_counts.begin(), call.row_counts.end());
  }
  testbed::Array counts(DataType::kInt32, all.size());
  for (std::size_t i = 0; i < all.size(); ++i) counts.Set(i, all[i]);
  return counts;
}

/// One buffer holds every bias, so if some are floats, all become floats.
void GiveBiasesOneType(Stream& calls) {
  const auto type_of = [](const Product& call) { return call.epilogue.bias_type; };
  const std::optional<DataType> widest = type_of(std::ranges::max(calls, {}, type_of));
  for (Product& call : calls) {
    if (call.epilogue.bias != Bias::kNone) call.epilogue.bias_type = widest;
  }
}

/// All calls share the operands, so each is as long as any call needs.
testbed::Operands SharedOperands(const Stream& calls, const testbed::OperandPool& pool) {
  const auto with_longest = [&](auto operand) {
    const auto extent = [operand](const Product& call) { return testbed::ExtentOf(call, operand); };
    return pool.For(std::ranges::max(calls, {}, extent));
  };
  // C starts as random numbers if any call reads it, and otherwise as NaN.
  const auto reads_c = [](const Product& call) { return call.call.beta != 0.0 && !call.call.d; };
  testbed::Operands operands = pool.For(std::ranges::max(calls, {}, reads_c));
  operands.a = pool.a().Resized(ExtentOf(calls, Role::kA));
  operands.b = pool.b().Resized(ExtentOf(calls, Role::kB));
  operands.c = operands.c.Resized(ExtentOf(calls, Role::kC));
  operands.addend = with_longest(Role::kAddend).addend;
  for (const testbed::Term term : testbed::kTerms) operands.Of(term) = with_longest(term).Of(term);
  return operands;
}

const Engine* EngineFor(const Product& call, const Engine& engine, const Engines& engines) {
  const Workload workload{.product = call};
  if (engine.Takes(workload)) return &engine;
  if (engine.info().name != kCublas) return nullptr;
  const auto found = std::ranges::find_if(engines, [&](const auto& other) {
    return other->info().name == kCublasLt && other->Takes(workload);
  });
  return found == engines.end() ? nullptr : found->get();
}

}  // namespace

StagedProgram::StagedProgram(Stream stream, const testbed::OperandPool& inputs,
                             std::size_t most_buffer_bytes, std::uint64_t seed)
    : calls(std::move(stream)), pool(inputs) {
  const auto fits = [&](const Product& call) { return FitsBuffers(call.call, most_buffer_bytes); };
  if (!std::ranges::all_of(calls, fits)) throw std::runtime_error(std::string(kTooLargeFault));
  checked_calls = SetResultsApart(calls, most_buffer_bytes, seed);
  GiveBiasesOneType(calls);
  operands = SharedOperands(calls, pool);
  operands.row_counts = GatherRowCounts(calls);
  checks.resize(checked_calls.size());
  platform::ParallelFor(checks.size(), [&](std::size_t i) {
    checks[i].emplace(calls[checked_calls[i]], operands, seed);
  });
}

Stalls Pass::FindStalls() const {
  const auto is_stall = [](double held) { return held > kStallSeconds; };
  return {static_cast<std::size_t>(std::ranges::count_if(host_seconds, is_stall)),
          std::ranges::max(host_seconds)};
}

bool CanPlay(const Engine& engine, const Engines& engines, const Stream& stream) {
  return engine.info().name != kCublasLt && std::ranges::all_of(stream, [&](const Product& call) {
           return EngineFor(call, engine, engines) != nullptr;
         });
}

Player::Player(const StagedProgram& program, const Engine& engine, const Engines& engines)
    : program_(program), engine_(engine) {
  engine.arena().Load(program.pool, program.operands, 1);
  for (const Product& call : program.calls) {
    calls_.push_back(EngineFor(call, engine, engines)->Bind(call));
  }
}

Pass Player::Play(Wait wait) const {
  Pass pass{.host_seconds = std::vector<double>(calls_.size())};
  pass.start = Now();
  for (std::size_t index = 0; index < calls_.size(); ++index) {
    const double before = Now();
    calls_[index](OffsetsOf(program_.calls[index].call));
    pass.host_seconds[index] = Now() - before;
    if (wait == Wait::kAfterEachCall) engine_.Finish();
  }
  engine_.Finish();
  pass.seconds = Now() - pass.start;
  return pass;
}

Pass Player::PlayAndCheck(Wait wait) const {
  engine_.arena().ResetC(program_.operands);
  Pass pass = Play(wait);
  for (std::size_t i = 0; i < program_.checks.size(); ++i) {
    const Product& call = program_.calls[program_.checked_calls[i]];
    const testbed::Verdict verdict =
        program_.checks[i]->Check(engine_.arena().Reader(), engine_.Slack(call));
    if (!verdict.Passed()) {
      throw std::runtime_error(fmt::format("{} in call {}, {}: {}", kWrongResultFault,
                                           program_.checked_calls[i] + 1, Describe(call),
                                           Describe(verdict)));
    }
    pass.error = std::max(pass.error, verdict.RelativeError());
  }
  return pass;
}

}  // namespace clgemm::bench
