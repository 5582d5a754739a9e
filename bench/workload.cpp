#include "bench/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>
#include <stdexcept>
#include <utility>

#include "autogemm/emit/embedded_file.hpp"
#include "bench/routines/sets.hpp"
#include "library/platform/files.hpp"
#include "library/tuner/shapes/shape_list.hpp"

namespace clgemm {
std::span<const EmbeddedFile> EmbeddedBenchFiles();
}

namespace clgemm::bench {
namespace {

using testbed::Distribution;
using tuner::ListedShape;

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

// As the shapes of `untuned`, but new in each run, so that nothing can have been fitted to them.
std::vector<ListedShape> RandomLargeShapes(const Selection& selection) {
  constexpr int kShapes = 25;
  testbed::Random random(selection.seed);
  const auto extent = [&] { return static_cast<std::int64_t>(random.LogUniform(88, 1024) * 8); };
  const auto transpose = [&] { return random.Pick({Transpose::kNo, Transpose::kYes}); };
  std::vector<ListedShape> rows(kShapes);
  for (ListedShape& row : rows) {
    row = {.shape = {extent(), extent(), extent()},
           .transpose_a = transpose(),
           .transpose_b = transpose()};
  }
  return rows;
}

ListedShape Cube(std::int64_t edge, std::string section = {}) {
  return {.shape = {edge, edge, edge}, .section = std::move(section)};
}

// A layer of a language model, with the activations that the device's peer is fastest with.
std::vector<ListedShape> QuantisedShapes(const Selection& selection) {
  using enum DataType;
  std::vector<DataType> weights = {kQ4_0, kQ4_K, kQ6_K, kQ8_0};
  if (!selection.on_gpu) weights.push_back(kHalf);
  std::vector<ListedShape> rows;
  for (const DataType type : weights) {
    for (const std::int64_t n :
         selection.on_gpu ? std::vector{1, 2, 4, 8, 16, 32, 2048} : std::vector{1, 4, 32, 256}) {
      rows.push_back({.shape = {14336, n, 4096},
                      .transpose_a = Transpose::kYes,
                      .type = {{type, selection.on_gpu ? kBFloat16 : kFloat}},
                      .section = n <= 4    ? "1 to 4 columns"
                                 : n <= 32 ? "5 to 32 columns"
                                           : "many columns"});
    }
  }
  return rows;
}

struct Source {
  std::string set;
  std::vector<ListedShape> rows;
};

Source ReadSource(const std::string& source, const Selection& selection) {
  if (source == "random") return {source, RandomShapes(selection)};
  if (source == kRandomLargeSet) return {source, RandomLargeShapes(selection)};
  if (source == kLaunchSet) return {source, {Cube(64)}};
  if (source == kAccuracySet) return {source, {Cube(selection.on_gpu ? 4096 : 1024)}};
  if (source == kFirstCallSet) return {source, {Cube(1024)}};
  if (source == kRoutinesSet || source == kHostSet) return {source, {}};
  if (source == kProgramsSet || source == kNewShapesSet) return {source, {}};
  if (source == kQuantisedSet) return {source, QuantisedShapes(selection)};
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
  throw std::invalid_argument(
      fmt::format("\"{}\" is no file, no shape such as \"512x256x64 NT\"{} and none of the sets {}",
                  source, reason, kSetNames));
}

bool TakesEpilogue(DataType output, const Epilogue& epilogue) {
  if (autogemm::IsComplex(output)) return false;
  return output != DataType::kInt32 || epilogue.activation <= Activation::kRelu;
}

// As a router deals tokens to experts: their shares are log-normal, and the same in every run. A
// list gets the groups that counts would.
testbed::Product UnevenGroups(ListedShape row) {
  constexpr double kSpread = 0.7;
  const bool listed = std::exchange(row.details.listed, false);
  if (listed) row.details.grouping = autogemm::Grouping::kCountedColumns;
  testbed::Product product = tuner::ProductOf(row);
  testbed::Random random(1);
  std::vector<double> ends = {0};
  for (std::size_t i = 0; i < product.row_counts.size(); ++i)
    ends.push_back(ends.back() + std::exp(kSpread * random.Normal()));
  const auto end = [&](std::size_t i) {
    return std::llround(ends[i] / ends.back() * static_cast<double>(product.call.m));
  };
  std::vector<Group> groups;
  for (std::size_t i = 0; i < product.row_counts.size(); ++i) {
    product.row_counts[i] = static_cast<std::int32_t>(end(i + 1) - end(i));
    const Call part = PartOf(product, i).call;
    const Call& whole = product.call;
    const auto shift = [&](testbed::Role role) {
      return MatrixOf(part, role).offset - MatrixOf(whole, role).offset;
    };
    groups.push_back({part.m, part.n, part.k, shift(testbed::Role::kA), shift(testbed::Role::kB),
                      shift(testbed::Role::kC), 0, 0, 0, part.alpha, part.beta});
  }
  if (!listed) return product;
  product.groups = std::move(groups);
  product.row_counts.clear();
  return product;
}

void AddRow(const std::string& set, ListedShape row, TypePair types, MathMode mode,
            std::vector<Workload>& workloads) {
  if (!autogemm::AppliesTo(mode, types.input.Plain()) || mode == MathMode::kDefault)
    mode = MathMode::kFp32;
  row.type = types.input;
  row.mode = mode;
  if (!row.details.output) row.details.output = types.output;
  const bool has_groups = row.details.grouping != autogemm::Grouping::kNone;
  Workload workload{set, row.section, has_groups ? UnevenGroups(row) : tuner::ProductOf(row)};
  workload.count = row.count.value_or(1);
  if (set == "accumulate") workload.product.call.beta = 1;
  if (set == "fused" && !TakesEpilogue(workload.product.call.output, workload.product.epilogue))
    return;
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
  // A row that names its mode is measured once, and so is a type that has none of the modes.
  const auto add = [&](const ListedShape& row, TypePair types, std::size_t mode_index) {
    const auto applies = [&](MathMode mode) {
      return autogemm::AppliesTo(mode, types.input.Plain());
    };
    const bool once = row.mode || std::ranges::none_of(modes, applies);
    if (once ? mode_index > 0 : !applies(modes[mode_index])) return;
    AddRow(source.set, row, types, row.mode.value_or(modes[mode_index]), workloads);
  };
  for (std::size_t mode = 0; mode < modes.size(); ++mode) {
    for (const ListedShape& row : source.rows) {
      if (row.type) add(row, {*row.type, autogemm::DefaultOutputOf(row.type->Plain())}, mode);
    }
  }
  for (const TypePair types : selection.types) {
    for (std::size_t mode = 0; mode < modes.size(); ++mode) {
      for (const ListedShape& row : source.rows) {
        if (!row.type) add(row, {row.InOwnOrder(types.input), types.output}, mode);
      }
    }
  }
}

void AddProgram(std::string_view set, Program program,
                const std::vector<std::string_view>& sections, std::vector<Workload>& workloads) {
  const auto calls = std::make_shared<const Stream>(std::move(program.calls));
  for (const std::string_view section : sections) {
    workloads.push_back({.set = std::string(set),
                         .section = std::string(section),
                         .product = calls->front(),
                         .program = program.name,
                         .calls = calls});
  }
}

void AddPlayed(Program program, std::vector<Workload>& workloads) {
  AddProgram(kProgramsSet, std::move(program), {kSteadyState, kEmptyCaches, kFilledCaches},
             workloads);
}

/// An engine's buffers hold one type, so each type of the file is a program of its own.
void AddPlayedFile(const std::string& path, const Selection& selection,
                   std::vector<Workload>& workloads) {
  std::vector<Workload> rows;
  AddSource({std::string(kProgramsSet), tuner::ReadShapeList(path)}, selection, rows);
  std::map<std::string, std::vector<CountedCall>> by_type;
  for (const Workload& row : rows) by_type[row.TypeText()].push_back({row.product, row.count});
  for (const auto& [type, calls] : by_type) AddPlayed({path, Interleave(calls)}, workloads);
}

void AddSet(const Source& source, const Selection& selection, std::vector<Workload>& workloads) {
  if (source.set == kProgramsSet) {
    for (Program& program : BuiltInPrograms(selection.on_gpu, selection.seed)) {
      if (!selection.has_fp64 && program.calls.front().call.input == DataType::kDouble) continue;
      AddPlayed(std::move(program), workloads);
    }
  } else if (source.set == kNewShapesSet) {
    constexpr std::size_t kOthers = 100000;
    AddProgram(source.set, {"a new shape", NewShapes(kTimedNewShapes, selection.seed)},
               {"among the first 1000"}, workloads);
    AddProgram(source.set, {"a new shape", NewShapes(kOthers + kTimedNewShapes, selection.seed)},
               {"after 100000 others"}, workloads);
  } else if (source.set == kRoutinesSet || source.set == kHostSet) {
    AddRoutineSet(source.set, selection, workloads);
  } else if (source.set == kFirstCallSet) {
    std::vector<Workload> products;
    AddSource(source, selection, products);
    for (const Workload& one : products) {
      AddProgram(source.set, {one.ShapeText(), one.Calls()}, {kEmptyCaches, kFilledCaches},
                 workloads);
    }
  } else {
    AddSource(source, selection, workloads);
  }
}

}  // namespace

Workload Workload::ForPeers() const {
  Workload plain = *this;
  const autogemm::InputTypes types = testbed::InputTypesOf(product.call);
  if (!types.AreMixed()) return plain;
  testbed::SetInputTypes(plain.product.call, types.Plain());
  testbed::MakeDense(plain.product.call);
  if (!product.row_counts.empty()) plain.product.call.a.stride = plain.product.call.c.stride = 0;
  return plain;
}

std::string Workload::TypeText() const {
  const Call& call = product.call;
  std::string text = NameOf(testbed::InputTypesOf(call));
  if (call.output != autogemm::DefaultOutputOf(testbed::InputTypesOf(call).Plain())) {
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
  const Epilogue& epilogue = product.epilogue;
  std::vector<std::string_view> steps;
  if (epilogue.row_scales || epilogue.column_scales) steps.emplace_back("scales");
  if (product.call.d) steps.emplace_back("addend");
  if (epilogue.bias != Bias::kNone) steps.emplace_back("bias");
  if (epilogue.activation != Activation::kNone) {
    steps.push_back(runtime::kActivationNames.at(static_cast<std::size_t>(epilogue.activation)));
  }
  return fmt::format("{}", fmt::join(steps, "+"));
}

std::string Workload::ShapeText() const {
  if (calls) return fmt::format("{} {}", program, section);
  const Call& call = product.call;
  if (RoutineOf(*this)) return fmt::format("{} {}", section, call.m);
  std::string text = call.batch_count > 1 ? fmt::format("{}*", call.batch_count) : "";
  if (product.HasGroups())
    text =
        fmt::format("{} {} in ", call.batch_count, product.groups.empty() ? "counted" : "listed");
  text += fmt::format("{}x{}x{} {}", call.m, call.n, call.k, TransposeText());
  if (set == kAccuracySet) return fmt::format("{} {}", text, testbed::NameOf(data));
  const std::string suffix = EpilogueText();
  return suffix.empty() ? text : fmt::format("{} {}", text, suffix);
}

std::string Workload::Name() const { return fmt::format("{}/{}/{}", set, TypeText(), ShapeText()); }

double Workload::Flops() const {
  double sum = 0;
  for (const testbed::Product& each : Calls()) {
    double flops = autogemm::IsComplex(each.call.input) ? 8 : 2;
    // Groups share out the call's rows.
    for (const std::size_t extent :
         {each.call.m, each.call.n, each.call.k, each.HasGroups() ? 1 : each.call.batch_count}) {
      flops *= static_cast<double>(extent);
    }
    sum += flops;
  }
  return sum * ShareOfFlops(*this);
}

TypePair ParseTypePair(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (const auto input = tuner::ParseInputTypeNames(text.substr(0, colon))) {
    const auto output = colon == std::string_view::npos
                            ? autogemm::DefaultOutputOf(input->Plain())
                            : tuner::ParseTypeName(text.substr(colon + 1));
    if (output && IsSupported(input->a, input->b, *output)) return {*input, *output};
  }
  throw std::invalid_argument(fmt::format(
      "\"{}\" is none of the types float, double, complex-float, complex-double, half, "
      "half:float, bfloat16, bfloat16:float, int8, e4m3 and e5m2, nor a pair such as q4_k+float",
      text));
}

std::vector<Workload> MakeWorkloads(const Selection& selection) {
  std::vector<std::string> names = selection.sources;
  if (names.empty() && selection.played_files.empty()) names = {selection.on_gpu ? "gpu" : "cpu"};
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
  for (const Source& source : sources) AddSet(source, selection, workloads);
  for (const std::string& path : selection.played_files) AddPlayedFile(path, selection, workloads);
  const auto is_used = [&](MathMode mode) {
    return std::ranges::any_of(workloads, [&](const Workload& each) {
      return autogemm::AppliesTo(mode, testbed::InputTypesOf(each.product.call).Plain());
    });
  };
  if (!selection.modes.empty() && std::ranges::count(selection.modes, MathMode::kFp32) == 0 &&
      std::ranges::none_of(selection.modes, is_used)) {
    throw std::invalid_argument(
        fmt::format("--mode applies to {} only, and no shape is of such a type",
                    autogemm::TypesWith(selection.modes.back())));
  }
  return workloads;
}

bool FitsBuffers(const Call& call, std::size_t most_buffer_bytes) {
  return std::ranges::all_of(testbed::kRoles, [&](testbed::Role role) {
    const Matrix<void>& matrix = MatrixOf(call, role);
    // In floating point, which no shape can overflow.
    const double elements =
        static_cast<double>(StorageOf(call, role).lines) * static_cast<double>(matrix.ld) +
        static_cast<double>(matrix.stride) * static_cast<double>(call.batch_count - 1);
    const int size = autogemm::SizeOf(TypeOf(call, role));
    return elements * size <= static_cast<double>(most_buffer_bytes);
  });
}

std::string_view BuiltInFile(std::string_view path) {
  for (const EmbeddedFile& file : EmbeddedBenchFiles()) {
    if (file.path == path) return file.contents;
  }
  return {};
}

}  // namespace clgemm::bench
