#include "library/tuner/workers/messages.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "library/tuner/shapes/shape_list.hpp"

namespace clgemm::tuner {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 5> kTaskNames = {"build", "screen", "time", "retime",
                                                        "verify"};
constexpr std::array<std::string_view, 6> kStatusNames = {"ok",        "refused", "crashed",
                                                          "timed out", "wrong",   "abandoned"};
constexpr std::size_t kLongestLine = 1 << 16;
constexpr std::size_t kLongestDetail = 4000;

template <typename Enum, std::size_t Count>
Enum ParseName(const std::array<std::string_view, Count>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::invalid_argument(name);
  return static_cast<Enum>(found - names.begin());
}

// Drivers' logs and names need not be UTF-8.
std::string Dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

ListedShape RowOf(const Json& json) {
  std::string line;
  for (const std::string name : {"m", "n", "k", "batch", "transposes", "type", "mode"}) {
    line += name + "=" +
            (json.at(name).is_string() ? json[name].get<std::string>() : json[name].dump()) + " ";
  }
  return ParseRow(line + json.value("call", ""));
}

}  // namespace

std::string_view NameOf(Task task) { return kTaskNames.at(static_cast<std::size_t>(task)); }
std::string_view NameOf(Status status) { return kStatusNames.at(static_cast<std::size_t>(status)); }

std::string Encode(const Result& result, double at, double estimate) {
  const auto& [request, outcome] = result;
  Json json;
  json["task"] = NameOf(request.task);
  json["type"] = autogemm::NameOf(request.key.type);
  json["mode"] = autogemm::NameOf(request.key.mode);
  json["transposes"] = database::TransposesOf(request.key);
  json["m"] = request.key.shape.m;
  json["n"] = request.key.shape.n;
  json["k"] = request.key.shape.k;
  json["batch"] = request.key.shape.batch;
  json["variant"] = autogemm::ToString(request.variant);
  json["status"] = NameOf(outcome.status);
  const auto add_time = [&](const char* name, double seconds) {
    if (seconds > 0) json[name] = std::round(seconds * 1e9) / 1e9;
  };
  add_time("cutoff", request.cutoff);
  add_time("seconds", outcome.seconds);
  add_time("load_seconds", outcome.load_seconds);
  add_time("spent", outcome.spent);
  add_time("at", at);
  add_time("estimate", estimate);
  if (request.details != CallDetails()) json["call"] = Trim(ToString(request.details));
  if (!outcome.detail.empty()) json["detail"] = outcome.detail.substr(0, kLongestDetail);
  return Dump(json);
}

std::optional<Result> Decode(std::string_view line) {
  if (line.size() > kLongestLine) return std::nullopt;
  try {
    const Json json = Json::parse(line);
    const ListedShape row = RowOf(json);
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

std::string EncodeStart(const autogemm::DeviceTraits& device, std::string_view version) {
  Json json;
  json["clgemm"] = version;
  json["device"] = device.name;
  json["platform"] = device.platform;
  json["driver"] = device.driver_version;
  return Dump(json);
}

}  // namespace clgemm::tuner
