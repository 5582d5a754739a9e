// Results as lines of JSON. Workers answer in them, and the journal saves each as it comes, so that
// a run that is cut short can be taken up again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "library/tuner/search/runner.hpp"

namespace clgemm::tuner {

/// One line, without its end. A request travels as a result with an empty outcome. The journal adds
/// the run's clock.
std::string Encode(const Result& result, double at = 0);

/// Empty for a line that is no result, is cut short, or names what this version does not know.
std::optional<Result> Decode(std::string_view line);

/// A file that is only ever appended to. A run is a line that names the device, then its results,
/// and if it ended well a closing line.
class Journal {
 public:
  /// `afresh` closes what was unfinished. Throws if the file cannot be written, or holds something
  /// other than a journal.
  Journal(std::string path, const autogemm::DeviceTraits& device, bool afresh = false);

  /// The results of this device's runs since the last one that was closed.
  const std::vector<Result>& Unfinished() const { return unfinished_; }

  void Add(const Result& result, double at);
  /// Makes the results so far a record that no later run takes up.
  void Close();

 private:
  void Append(const std::string& line);

  std::string path_;
  std::vector<Result> unfinished_;
};

}  // namespace clgemm::tuner
