#include "library/tuner/workers/journal.hpp"

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "clgemm/clgemm.hpp"
#include "library/platform/files.hpp"
#include "library/tuner/workers/messages.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::int64_t kMaxJournalBytes = std::int64_t{1} << 30;
constexpr std::string_view kStartPrefix = R"({"clgemm":)";
constexpr std::string_view kClosingLine = R"({"finished":true})";

bool IsSound(const Result& result) {
  const bool timed = result.request.task == Task::kTime && result.outcome.status == Status::kOk;
  return !timed || result.outcome.seconds > 0;
}

std::vector<Result> ReadUnfinished(std::string_view text, std::string_view start_line) {
  std::vector<Result> results;
  bool ours = false;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.starts_with(kStartPrefix)) {
      ours = line == start_line;
    } else if (ours && line == kClosingLine) {
      results.clear();
    } else if (ours) {
      std::optional<Result> result = Decode(line);
      if (result && IsSound(*result)) results.push_back(*std::move(result));
    }
  }
  return results;
}

}  // namespace

Journal::Journal(std::string path, const Space& space)
    : path_(std::move(path)), space_(space), start_line_(EncodeStart(space.Device(), Version())) {
  const std::string text = platform::ReadFile(path_, kMaxJournalBytes).value_or("");
  if (!text.starts_with(kStartPrefix) && !kStartPrefix.starts_with(text)) {
    throw std::invalid_argument(path_ + " is not a journal of clblas-tune; choose another file");
  }
  unfinished_ = ReadUnfinished(text, start_line_);
  platform::CreateFolders(platform::ParentFolder(path_));
  // A killed run may have left half a line.
  platform::AppendToFile(path_,
                         (text.empty() || text.ends_with('\n') ? "" : "\n") + start_line_ + "\n");
}

void Journal::Append(const std::string& line) {
  try {
    platform::AppendToFile(path_, line + "\n");
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The run holds its results in memory, so a disk that fills up is no reason to end it.
  }
}

void Journal::Add(const Result& result, double at) {
  if (result.outcome.status == Status::kAbandoned) return;
  const Request& request = result.request;
  const double estimate = request.variant.EstimateSeconds(
      space_.Device(), space_.ProblemOf(request.key, request.details));
  Append(Encode(result, at, estimate));
}

void Journal::Close() { Append(std::string(kClosingLine)); }

void Journal::StartAfresh() {
  if (unfinished_.empty()) return;
  unfinished_.clear();
  Close();
  Append(start_line_);
}

}  // namespace clgemm::tuner
