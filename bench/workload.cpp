#include "bench/workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>

#include "autogemm/emit/embedded_file.hpp"
#include "library/platform/files.hpp"
#include "library/tuner/shapes/shape_list.hpp"

namespace clgemm {
std::span<const EmbeddedFile> EmbeddedBenchFiles();
}

namespace clgemm::bench {
namespace {

using testbed::Distribution;
using tuner::ListedShape;

constexpr std::array<std::string_view, 4> kActivationNames = {"", "relu", "gelu", "silu"};

std::vector<ListedShape> RandomShapes(const Selection& selection) {
  constexpr int kShapesOfEachKind = 15;
  const std::size_t largest = selection.on_gpu ? 8192 : 2048;
  testbed::Random random(selection.seed);
  std::vector<ListedShape> rows;
  for (const bool odd : {true, false}) {
    const auto extent = [&] {
      const std::size_t value = random.LogUniform(16, largest - 1);
      return static_cast<std::int64_t>(odd ? value | 1 : (value + 4) / 8 * 8);
    };
    for (int i = 0; i < kShapesOfEachKind; ++i) {
      rows.push_back({.shape = {extent(), extent(), extent()},
                      .transpose_a = random.Pick({Transpose::kNo, Transpose::kYes}),
                      .transpose_b = random.Pick({Transpose::kNo, Transpose::kYes}),
                      .section = odd ? "odd" : "multiples of 8"});
    }
  }
  return rows;
}

ListedShape Cube(std::int64_t edge, std::string section = {}) {
  return {.shape = {edge, edge, edge}, .section = std::move(section)};
}

struct Source {
  std::string set;
  std::vector<ListedShape> rows;
};

Source ReadSource(const std::string& source, const Selection& selection) {
  if (source == "random") return {source, RandomShapes(selection)};
  if (source == kLaunchSet) return {source, {Cube(64)}};
  if (source == kAccuracySet) return {source, {Cube(selection.on_gpu ? 4096 : 1024)}};
  if (source == kFirstCallSet) {
    return {source, {Cube(1024, "empty caches"), Cube(1024, "filled caches")}};
  }
  if (const std::string_view file = BuiltInFile("shapes/" + source + ".txt"); !file.empty()) {
    return {source, tuner::ParseShapeList(file)};
  }
  if (platform::Exists(source)) return {source, tuner::ReadShapeList(source)};
  std::string reason;
  try {
    if (auto rows = tuner::ParseShapeList(source); !rows.empty())
      return {"shapes", std::move(rows)};
  } catch (const std::invalid_argument& error) {
    reason = fmt::format(" ({})", error.what());
  }
  throw std::invalid_argument(fmt::format(
      "\"{}\" is no file, no shape such as \"512x256x64 NT\"{} and none of the sets "
      "gpu, cpu, random, untuned, batched, fused, accumulate, launch, first-call and accuracy",
      source, reason));
}

Epilogue EpilogueNamedBy(std::string_view title) {
  Epilogue epilogue;
  if (title.find("bias") != std::string_view::npos) epilogue.bias = Bias::kPerRow;
  for (std::size_t i = 1; i < kActivationNames.size(); ++i) {
    if (title.ends_with(kActivationNames[i])) epilogue.activation = static_cast<Activation>(i);
  }
  return epilogue;
}

bool TakesEpilogue(DataType input, const Epilogue& epilogue) {
  if (autogemm::IsComplex(input)) return false;
  return input != DataType::kInt8 || epilogue.activation <= Activation::kRelu;
}

void AddRow(const std::string& set, const ListedShape& row, TypePair types, MathMode mode,
            std::vector<Workload>& workloads) {
  if (types.input != DataType::kFloat || mode == MathMode::kDefault) mode = MathMode::kFp32;
  autogemm::Problem problem =
      autogemm::DenseProblem(types.input, mode, row.transpose_a, row.transpose_b, row.shape);
  problem.SetOutputType(types.output);
  Workload workload{set, row.section, testbed::ProductOf(problem)};
  if (set == "accumulate") workload.product.call.beta = 1;
  if (set == "fused") {
    workload.product.epilogue = EpilogueNamedBy(row.section);
    if (!TakesEpilogue(types.input, workload.product.epilogue)) return;
  }
  workloads.push_back(workload);
  if (set != kAccuracySet) return;
  for (const Distribution data : {Distribution::kPositive, Distribution::kWideExponent}) {
    workload.data = data;
    workloads.push_back(workload);
  }
}

void AddSource(const Source& source, const Selection& selection, std::vector<Workload>& workloads) {
  std::vector<MathMode> modes = selection.modes;
  if (modes.empty()) modes = {MathMode::kFp32};
  if (selection.modes.empty() && source.set == kAccuracySet) {
    modes.assign(autogemm::kMathModes.begin(), autogemm::kMathModes.end());
  }
  // A row that names its mode, or whose type has none, is measured once.
  const auto add = [&](const ListedShape& row, TypePair types, std::size_t mode_index) {
    if (mode_index > 0 && (row.mode || types.input != DataType::kFloat)) return;
    AddRow(source.set, row, types, row.mode.value_or(modes[mode_index]), workloads);
  };
  for (std::size_t mode = 0; mode < modes.size(); ++mode) {
    for (const ListedShape& row : source.rows) {
      if (row.type) add(row, {*row.type, autogemm::DefaultOutputOf(*row.type)}, mode);
    }
  }
  for (const TypePair types : selection.types) {
    for (std::size_t mode = 0; mode < modes.size(); ++mode) {
      for (const ListedShape& row : source.rows) {
        if (!row.type) add(row, types, mode);
      }
    }
  }
}

}  // namespace

std::string Workload::TypeText() const {
  const Call& call = product.call;
  std::string text(autogemm::NameOf(call.input));
  if (call.output != autogemm::DefaultOutputOf(call.input)) {
    text += fmt::format(":{}", autogemm::NameOf(call.output));
  }
  if (product.mode != MathMode::kFp32) text += fmt::format(" {}", autogemm::NameOf(product.mode));
  return text;
}

std::string Workload::TransposeText() const {
  return {autogemm::LetterOf(product.call.transpose_a),
          autogemm::LetterOf(product.call.transpose_b)};
}

std::string Workload::EpilogueText() const {
  std::string text = product.epilogue.bias == Bias::kNone ? "" : "bias";
  const auto activation =
      kActivationNames.at(static_cast<std::size_t>(product.epilogue.activation));
  if (!text.empty() && !activation.empty()) text += '+';
  return text.append(activation);
}

std::string Workload::ShapeText() const {
  const Call& call = product.call;
  std::string text = call.batch_count > 1 ? fmt::format("{}*", call.batch_count) : "";
  text += fmt::format("{}x{}x{} {}", call.m, call.n, call.k, TransposeText());
  if (set == kAccuracySet) return fmt::format("{} {}", text, testbed::NameOf(data));
  const std::string suffix = set == kFirstCallSet ? section : EpilogueText();
  return suffix.empty() ? text : fmt::format("{} {}", text, suffix);
}

std::string Workload::Name() const { return fmt::format("{}/{}/{}", set, TypeText(), ShapeText()); }

double Workload::Flops() const {
  const Call& call = product.call;
  double flops = autogemm::IsComplex(call.input) ? 8 : 2;
  for (const std::size_t extent : {call.m, call.n, call.k, call.batch_count}) {
    flops *= static_cast<double>(extent);
  }
  return flops;
}

TypePair ParseTypePair(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (const auto input = tuner::ParseTypeName(text.substr(0, colon))) {
    const auto output = colon == std::string_view::npos
                            ? autogemm::DefaultOutputOf(*input)
                            : tuner::ParseTypeName(text.substr(colon + 1));
    if (output && IsSupported(*input, *output)) return {*input, *output};
  }
  throw std::invalid_argument(
      fmt::format("\"{}\" is none of the types float, double, complex-float, complex-double, half, "
                  "half:float, bfloat16, bfloat16:float and int8",
                  text));
}

std::vector<Workload> MakeWorkloads(const Selection& selection) {
  std::vector<std::string> names = selection.sources;
  if (names.empty()) names = {selection.on_gpu ? "gpu" : "cpu"};
  // Shapes from the command line form one set.
  std::vector<Source> sources;
  for (const std::string& name : names) {
    Source source = ReadSource(name, selection);
    const auto same = std::ranges::find(sources, source.set, &Source::set);
    if (same == sources.end()) {
      sources.push_back(std::move(source));
    } else if (source.set != name) {
      same->rows.insert(same->rows.end(), source.rows.begin(), source.rows.end());
    }
  }
  std::vector<Workload> workloads;
  for (const Source& source : sources) AddSource(source, selection, workloads);
  const auto is_float = [](const Workload& each) {
    return each.product.call.input == DataType::kFloat;
  };
  if (!selection.modes.empty() && std::ranges::count(selection.modes, MathMode::kFp32) == 0 &&
      std::ranges::none_of(workloads, is_float)) {
    throw std::invalid_argument("--mode applies to float only, and no shape is of that type");
  }
  return workloads;
}

std::string_view BuiltInFile(std::string_view path) {
  for (const EmbeddedFile& file : EmbeddedBenchFiles()) {
    if (file.path == path) return file.contents;
  }
  return {};
}

}  // namespace clgemm::bench
