// What a user sees of a run: its progress, and at its end text, JSON or an HTML page.
#pragma once

#include "library/tuner/output/table.hpp"
#include "library/tuner/search/search.hpp"

namespace clgemm::tuner {

/// Fits 79 columns.
std::string ProgressBar(const Progress& progress, double budget);
/// Writes to standard error: one bar on a terminal, a dozen lines elsewhere.
std::function<void(const Progress&)> ProgressDisplay(double budget);
void EraseProgress();

struct Summary {
  autogemm::DeviceTraits device{};
  std::string database{};
  double budget = 0;
  std::int64_t resumed = 0;  ///< Results taken over from a run that was cut short.
  std::vector<std::string> notes{};
  SearchResult result{};

  std::int64_t Winners() const;
};

/// 0 if `seconds` is.
double Gflops(const database::EntryKey& key, double seconds);

/// The members type, mode, transposes, m, n, k and batch, followed by those of `more`.
Json KeyJson(const database::EntryKey& key, const Json& more = Json::object());
/// What was tried and how it ended, without the times.
void to_json(Json& json, const Result& result);

/// A table of the heaviest targets, at most `limit` of them.
Json BeforeAndAfter(const Summary& summary, std::size_t limit, bool whole_variants);

/// What was gained and what it took, in sentences.
std::vector<std::string> Conclusions(const Summary& summary);

std::string SummaryText(const Summary& summary);
std::string SummaryJson(const Summary& summary);
/// One page with its charts in it: no script, and no other file.
std::string HtmlReport(const Summary& summary);

}  // namespace clgemm::tuner
