#include "bench/json.hpp"

#include <nlohmann/json.hpp>

#include "bench/targets.hpp"

namespace clgemm::bench {
namespace {

using Json = nlohmann::ordered_json;

Json MeasurementJson(const Measurement& measurement, const Workload& workload) {
  Json json = Json::object();
  if (!measurement.variant.empty()) json["variant"] = measurement.variant;
  if (measurement.timing.calls == 0) {
    json["fault"] = measurement.fault;
    return json;
  }
  json["seconds"] = measurement.timing.seconds;
  json["spread"] = measurement.timing.spread;
  json["calls"] = measurement.timing.calls;
  if (measurement.engine != kEmptyKernel) {
    json["tflops"] = workload.Flops() / measurement.timing.seconds / 1e12;
    json["error"] = measurement.error;
  }
  return json;
}

Json ResultJson(const Result& result, const std::string& device) {
  const Workload& workload = result.workload;
  const Call& call = workload.product.call;
  Json engines = Json::object();
  for (const Measurement& measurement : result.measurements) {
    engines[measurement.engine] = MeasurementJson(measurement, workload);
  }
  return {{"device", device},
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
                               {"value", outcome.value},
                               {"met", outcome.Met()},
                               {"stretch", outcome.stretch}});
  }
  // A driver's log or a file's name need not be valid UTF-8.
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace clgemm::bench
