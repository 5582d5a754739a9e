#include "bench/json.hpp"

#include <nlohmann/json.hpp>

#include "bench/targets.hpp"

namespace clgemm::bench {
namespace {

using Json = nlohmann::ordered_json;

/// A driver's log or a file's name need not be valid UTF-8.
std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json MeasurementJson(const Measurement& measurement, std::optional<double> tflops) {
  Json json = Json::object();
  if (!measurement.variant.empty()) json["variant"] = measurement.variant;
  if (measurement.timing.calls == 0) {
    json["fault"] = measurement.fault;
    return json;
  }
  json["seconds"] = measurement.timing.seconds;
  json["spread"] = measurement.timing.spread;
  json["calls"] = measurement.timing.calls;
  if (measurement.queued_seconds) json["queued_seconds"] = *measurement.queued_seconds;
  if (tflops) json["tflops"] = *tflops;
  if (measurement.engine != kEmptyKernel) json["error"] = measurement.error;
  if (measurement.stalls) {
    json["stalls"] = measurement.stalls->count;
    json["longest_call"] = measurement.stalls->longest_call_seconds;
  }
  if (measurement.settling) {
    json["kept_running"] = measurement.settling->seconds;
    json["over_steady"] = measurement.settling->over_steady;
  }
  return json;
}

Json ResultJson(const Result& result, const std::string& device) {
  const Workload& workload = result.workload;
  const Call& call = workload.product.call;
  Json engines = Json::object();
  for (const Measurement& measurement : result.measurements) {
    engines[measurement.engine] = MeasurementJson(measurement, result.Tflops(measurement));
  }
  Json json = {{"device", device},
               {"set", workload.set},
               {"section", workload.section},
               {"type", workload.TypeText()},
               {"shape", workload.ShapeText()},
               {"m", call.m},
               {"n", call.n},
               {"k", call.k},
               {"batch", call.batch_count},
               {"transposes", workload.TransposeText()},
               {"beta", call.beta.real()},
               {"epilogue", workload.EpilogueText()},
               {"data", testbed::NameOf(workload.data)},
               {"operand_sets", result.operand_sets},
               {"engines", engines}};
  if (workload.calls) {
    json["program"] = workload.program;
    json["program_calls"] = workload.calls->size();
  }
  return json;
}

}  // namespace

std::string ToJson(const Report& report) {
  Json json = {{"format", 1},
               {"command", report.command},
               {"device",
                {{"name", report.device.name},
                 {"platform", report.device.platform},
                 {"driver", report.device.driver_version},
                 {"compute_units", report.device.compute_units}}},
               {"seed", report.seed},
               {"engines", Json::object()},
               {"notes", report.notes},
               {"results", Json::array()},
               {"targets", Json::array()}};
  for (const auto& [name, description] : report.engines) json["engines"][name] = description;
  for (const Result& result : report.results) {
    json["results"].push_back(ResultJson(result, report.device.name));
  }
  for (const Outcome& outcome : JudgeTargets(report)) {
    json["targets"].push_back({{"target", outcome.target},
                               {"set", outcome.set},
                               {"type", outcome.type},
                               {"shapes", outcome.shapes},
                               {"goal", outcome.goal},
                               {"at_most", outcome.at_most},
                               {"value", outcome.value},
                               {"met", outcome.Met()},
                               {"stretch", outcome.stretch}});
  }
  return Dump(json, 1) + "\n";
}

std::string ToJsonLine(const Measurement& measurement) {
  return Dump(MeasurementJson(measurement, std::nullopt), -1);
}

Measurement ParseMeasurement(const std::string& line) {
  const Json json = Json::parse(line, nullptr, false);
  if (!json.is_object()) return {.fault = "its process printed " + line};
  if (json.contains("fault")) return {.fault = json.at("fault").get<std::string>()};
  const auto number = [&](const char* key) { return json.at(key).get<double>(); };
  const auto count = [&](const char* key) { return json.at(key).get<std::size_t>(); };
  Measurement measurement{.timing = {number("seconds"), number("spread"), count("calls")},
                          .error = number("error"),
                          .stalls = Stalls{count("stalls"), number("longest_call")}};
  if (json.contains("kept_running")) {
    measurement.settling = Settling{number("kept_running"), number("over_steady")};
  }
  return measurement;
}

}  // namespace clgemm::bench
