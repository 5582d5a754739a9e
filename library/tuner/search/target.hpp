// A problem to tune for, and the variants from which its search starts.
#pragma once

#include <vector>

#include "library/database/entry.hpp"

namespace clgemm::tuner {

struct Target {
  database::EntryKey key{};
  double weight = 1;    ///< What a gain of one percent is worth here. A workload's add up to 1.
  bool listed = false;  ///< From the user's list, and not from the built-in workload.

  // The winner has to be at least as fast as both of these.
  autogemm::Variant untuned{};  ///< What Gemm runs without a database.
  autogemm::Variant current{};  ///< What Gemm runs now.

  std::vector<autogemm::Variant> seeds{};  ///< The families' suggestions.
  std::vector<autogemm::Variant> hints{};  ///< Earlier winners of similar problems.
};

/// How unlike the best variants of two problems are likely to be, in doublings of m or n. Infinite
/// for types that share no kernels' shapes.
double Distance(const database::EntryKey& one, const database::EntryKey& other);

}  // namespace clgemm::tuner
