// Saves every result as it comes, so that a run that is cut short can be taken up again.
#pragma once

#include <string>
#include <vector>

#include "library/tuner/search/runner.hpp"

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

}  // namespace clgemm::tuner
