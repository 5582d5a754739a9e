// A finished run, as closing text and as JSON.
#pragma once

#include <string>
#include <vector>

#include "library/tuner/output/table.hpp"
#include "library/tuner/search/search.hpp"

namespace clgemm::tuner {

struct Summary {
  autogemm::DeviceTraits device{};
  std::string database{};
  double budget = 0;
  std::int64_t resumed = 0;  ///< Results taken over from a run that was cut short.
  std::vector<std::string> notes{};
  SearchResult result{};

  int Winners() const;
  /// The geometric mean of the gains over a baseline, by weight. A shape without a winner gains
  /// nothing. 0 if no winner can be compared.
  double Speedup(double Finding::*baseline) const;
};

/// 0 if `seconds` is.
double Gflops(const database::EntryKey& key, double seconds);

/// The columns type, mode, transposes, m, n, k and batch, followed by `more`.
std::vector<std::string> KeyColumns(const std::vector<std::string>& more);
std::vector<Cell> KeyCells(const database::EntryKey& key, const std::vector<Cell>& more);

/// The heaviest targets first, at most `limit` of them.
Table BeforeAndAfter(const Summary& summary, std::size_t limit, bool whole_variants);
Table FailureTable(const std::vector<Result>& failures);

/// What was gained and what it took, in sentences.
std::vector<std::string> Conclusions(const Summary& summary);

std::string SummaryText(const Summary& summary);
std::string SummaryJson(const Summary& summary);

}  // namespace clgemm::tuner
