// Plays a program through an engine: each call once, in order, then one wait.
#pragma once

#include <optional>
#include <vector>

#include "bench/engines/engine.hpp"
#include "bench/programs/streams.hpp"

namespace clgemm::bench {

/// A program with its data, for all engines. Calls overwrite each other's results, so a sample of
/// them get a part of C to themselves, where they can be checked after a whole pass.
struct StagedProgram {
  /// `inputs` outlives this. Throws std::runtime_error if the buffers cannot hold the program.
  StagedProgram(Stream stream, const testbed::OperandPool& inputs, std::size_t most_buffer_bytes,
                std::uint64_t seed);

  Stream calls;
  const testbed::OperandPool& pool;
  testbed::Operands operands;
  std::vector<std::size_t> checked_calls;
  std::vector<std::optional<testbed::SampledCheck>> checks;  ///< One for each of checked_calls.
};

struct Pass {
  double start = 0;  ///< As Now() gives it.
  double seconds = 0;
  std::vector<double> host_seconds{};  ///< For which each call held the host.
  double error = 0;                    ///< The largest of any checked call.

  Stalls FindStalls() const;
};

/// Whether `engine`, one of `engines`, has every operation of the stream. As in users' programs,
/// cuBLASLt makes cuBLAS's calls that have an epilogue, and plays nothing by itself.
bool CanPlay(const Engine& engine, const Engines& engines, const Stream& stream);

class Player {
 public:
  /// Fills the engine's buffers. The arguments outlive this, and CanPlay holds for them.
  Player(const StagedProgram& program, const Engine& engine, const Engines& engines);

  enum class Wait { kAtTheEnd, kAfterEachCall };
  Pass Play(Wait wait = Wait::kAtTheEnd) const;
  /// Restores C before the clock starts, and throws std::runtime_error for a wrong result.
  Pass PlayAndCheck(Wait wait = Wait::kAtTheEnd) const;

 private:
  const StagedProgram& program_;
  const Engine& engine_;
  std::vector<Invoke> calls_;
};

}  // namespace clgemm::bench
