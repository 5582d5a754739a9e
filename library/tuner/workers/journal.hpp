// Saves every result as it comes, so that a run that is cut short can be taken up again.
#pragma once

#include <string>
#include <vector>

#include "library/tuner/search/runner.hpp"
#include "library/tuner/search/space.hpp"

namespace clgemm::tuner {

/// A file of JSON lines, only ever appended to. A run is a line that names the device, then its
/// results, and if it ended well a closing line.
class Journal {
 public:
  /// Throws if the file cannot be written, or holds something other than a journal.
  Journal(std::string path, const Space& space);

  const std::string& Path() const { return path_; }
  /// The results of this device's runs since the last one that was closed.
  const std::vector<Result>& Unfinished() const { return unfinished_; }

  void Add(const Result& result, double at);
  /// Makes the results so far a record that no later run takes up.
  void Close();
  /// Closes what was unfinished, and begins again.
  void StartAfresh();

 private:
  void Append(const std::string& line);

  std::string path_;
  const Space& space_;
  std::string start_line_;
  std::vector<Result> unfinished_;
};

/// Passes everything on to another runner, and writes each result to the journal.
class JournalingRunner : public Runner {
 public:
  JournalingRunner(Runner& runner, Journal& journal) : runner_(runner), journal_(journal) {}

  double Now() override { return runner_.Now(); }
  int Workers() const override { return runner_.Workers(); }
  bool BuildsDisturbTiming() const override { return runner_.BuildsDisturbTiming(); }
  void Submit(const Request& request) override { runner_.Submit(request); }
  std::vector<Result> Collect(double deadline) override;
  void AbandonJobs() override { runner_.AbandonJobs(); }
  Outcome Time(const Request& request, double deadline) override;

 private:
  Runner& runner_;
  Journal& journal_;
};

}  // namespace clgemm::tuner
