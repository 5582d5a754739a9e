#include "library/tuner/workers/journal.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "clgemm/clgemm.hpp"
#include "library/platform/files.hpp"
#include "library/tuner/output/summary.hpp"
#include "library/tuner/shapes/shape_list.hpp"

namespace clgemm::tuner {
namespace {

constexpr std::int64_t kMaxJournalBytes = std::int64_t{1} << 30;
constexpr std::size_t kLongestLine = 1 << 16;
constexpr std::size_t kLongestDetail = 4000;
constexpr std::string_view kStartPrefix = R"({"clgemm":)";
constexpr const char* kClosingLine = R"({"finished":true})";

template <typename Enum>
Enum ParseName(const auto& names, const std::string& name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) throw std::invalid_argument(name);
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string Encode(const Result& result, double at) {
  const auto& [request, outcome] = result;
  Json json = result;
  json["detail"] = outcome.detail.substr(0, kLongestDetail);
  if (outcome.detail.empty()) json.erase("detail");
  const auto add_time = [&](const char* name, double seconds) {
    if (seconds > 0) json[name] = std::round(seconds * 1e9) / 1e9;
  };
  add_time("cutoff", request.cutoff);
  add_time("seconds", outcome.seconds);
  add_time("load_seconds", outcome.load_seconds);
  add_time("spent", outcome.spent);
  add_time("at", at);
  add_time("estimate", request.estimate);
  if (request.details != CallDetails()) json["call"] = Trim(ToString(request.details));
  return Dump(json, -1);
}

std::optional<Result> Decode(std::string_view line) {
  if (line.size() > kLongestLine) return std::nullopt;
  try {
    const Json json = Json::parse(line);
    std::string words = json.value("call", "");
    for (const std::string name : {"type", "mode", "transposes", "m", "n", "k", "batch"})
      words += " " + name + "=" + ToText(json.at(name));
    const ListedShape row = ParseRow(words);
    return Result{
        {ParseName<Task>(kTaskNames, json.at("task")),
         {row.type.value(), row.mode.value(), row.transpose_a, row.transpose_b, row.shape},
         autogemm::ParseVariant(json.at("variant").get<std::string>()),
         json.value("cutoff", 0.0),
         row.details},
        {ParseName<Status>(kStatusNames, json.at("status")), json.value("seconds", 0.0),
         json.value("load_seconds", 0.0), json.value("spent", 0.0), json.value("detail", "")}};
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

Journal::Journal(std::string path, const autogemm::DeviceTraits& device, bool afresh)
    : path_(std::move(path)) {
  // Results hold only for an equal line.
  const std::string start_line = Dump({{"clgemm", Version()},
                                       {"device", device.name},
                                       {"driver", device.driver_version},
                                       {"platform", device.platform}},
                                      -1);
  const std::string text = platform::ReadFile(path_, kMaxJournalBytes).value_or("");
  if (!text.starts_with(kStartPrefix) && !kStartPrefix.starts_with(text)) {
    throw std::invalid_argument(path_ + " is not a journal of clblas-tune; choose another file");
  }
  std::istringstream lines(text);
  bool ours = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kStartPrefix)) ours = line == start_line;
    if (!ours) continue;
    if (line == kClosingLine) unfinished_.clear();
    const std::optional<Result> result = Decode(line);
    if (!result) continue;
    const bool timed = result->request.task == Task::kTime && result->outcome.status == Status::kOk;
    if (!timed || result->outcome.seconds > 0) unfinished_.push_back(*result);
  }
  platform::CreateFolders(platform::ParentFolder(path_));
  // A killed run may have left half a line.
  platform::AppendToFile(path_,
                         (text.empty() || text.ends_with('\n') ? "" : "\n") + start_line + "\n");
  if (afresh && !std::exchange(unfinished_, {}).empty()) Append(kClosingLine + ("\n" + start_line));
}

void Journal::Append(const std::string& line) {
  try {
    platform::AppendToFile(path_, line + "\n");
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The run holds its results in memory, so a disk that fills up is no reason to end it.
  }
}

void Journal::Add(const Result& result, double at) {
  if (result.outcome.status != Status::kAbandoned) Append(Encode(result, at));
}

void Journal::Close() { Append(kClosingLine); }

}  // namespace clgemm::tuner
