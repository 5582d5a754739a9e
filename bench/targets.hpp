// The project's goals for speed and accuracy, and whether a run met them.
#pragma once

#include <string>
#include <vector>

#include "bench/result.hpp"

namespace clgemm::bench {

struct Outcome {
  std::string set;
  std::string type;
  std::string target;  ///< "gpu, large, half: mean against cuBLAS".
  double value = 0;    ///< The worst possible if clgemm failed on one of the shapes.
  double goal = 0;     ///< The least value that meets the target, or the most.
  std::size_t shapes = 0;
  bool stretch = false;  ///< An aim beyond the target.
  bool at_most = false;

  bool Met() const { return at_most ? value <= goal : value >= goal; }
};

/// One for each target whose set, type and peer were measured. Shapes that the peer refused are
/// left out.
std::vector<Outcome> JudgeTargets(const Report& report);

}  // namespace clgemm::bench
