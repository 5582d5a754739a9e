#include "library/tuner/shapes/row.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <span>
#include <stdexcept>

#include "library/tuner/output/table.hpp"

namespace clgemm::tuner {
namespace {

using autogemm::Grouping;
using Values = std::map<std::string, std::string>;

// The first word of each line is a name, and all are spellings of it as LookUp compares them.
constexpr auto kValueNames =
    std::to_array<std::string_view>({"m",
                                     "n",
                                     "k",
                                     "transposes transpose trans",
                                     "transa transposea atranspose opa ta at",
                                     "transb transposeb btranspose opb tb bt",
                                     "type dtype datatype precision atype btype",
                                     "outputtype ctype",
                                     "mode mathmode",
                                     "batch batches batchcount batchsize",
                                     "count calls",
                                     "layout order",
                                     "lda",
                                     "ldb",
                                     "ldc",
                                     "offseta",
                                     "offsetb",
                                     "offsetc",
                                     "stridea",
                                     "strideb",
                                     "stridec",
                                     "listed",
                                     "alpha",
                                     "beta",
                                     "bias biasvector",
                                     "activation activationtype",
                                     "floatbias",
                                     "biasperitem",
                                     "rowscales",
                                     "columnscales",
                                     "addend",
                                     "ldaddend",
                                     "offsetaddend",
                                     "strideaddend",
                                     "grouping"});
constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"float single float32 fp32 f32 sgemm", "double float64 fp64 f64 dgemm",
     "complex-float complexfloat complex64 cf32 f32c cgemm",
     "complex-double complexdouble complex128 cf64 f64c zgemm", "half float16 fp16 f16 hgemm",
     "bfloat16 bf16", "int8 i8 s8", "int32 i32 s32", "e4m3 fp8 f8 float8e4m3 float8e4m3fn",
     "e5m2 bf8 float8e5m2"});
// These follow the order of their enumerators.
constexpr auto kTransposes =
    std::to_array<std::string_view>({"N n no false 0", "T t yes true 1", "C c"});
constexpr auto kLayouts = std::to_array<std::string_view>(
    {"row-major rowmajor row", "column-major columnmajor colmajor column col"});
constexpr auto kBiases =
    std::to_array<std::string_view>({"none no false 0", "row yes true 1", "column"});
constexpr auto kSwitches = std::to_array<std::string_view>({"no false 0", "yes true 1"});

constexpr std::int64_t kMostListedItems = 1 << 24;  // The host holds each of them.

std::string_view FirstWord(std::string_view line) { return line.substr(0, line.find(' ')); }

// The index of the line that has the word, in any letter case and with or without punctuation.
std::optional<std::size_t> LookUp(std::span<const std::string_view> lines, std::string_view word) {
  std::string plain = Lowercase(word);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  for (std::size_t index = 0; index < lines.size(); ++index) {
    for (std::string_view rest = lines[index]; !rest.empty();) {
      if (FirstWord(rest) == plain) return index;
      rest.remove_prefix(std::min(FirstWord(rest).size() + 1, rest.size()));
    }
  }
  return std::nullopt;
}

[[noreturn]] void Reject(std::string_view word, std::string_view complaint) {
  throw std::invalid_argument(fmt::format("\"{}\" {}", Excerpt(word), complaint));
}

template <typename Enum>
Enum Choose(std::span<const std::string_view> lines, std::string_view word) {
  if (const auto index = LookUp(lines, word)) return static_cast<Enum>(*index);
  std::vector<std::string> names;
  for (const std::string_view line : lines) names.emplace_back(FirstWord(line));
  Reject(word, "is none of " + ToText(names));
}

std::int64_t WholeNumber(std::string_view word, std::int64_t least) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const std::string_view rest(stop, word.data() + word.size());
  if (error == std::errc::result_out_of_range) Reject(word, "is too large");
  // Spreadsheets add decimals. Three of them, or a leading zero, may be a group of thousands.
  const bool whole = rest.empty() || rest == ".0" || rest == ".00" || rest == ",0" || rest == ",00";
  if (error != std::errc() || !whole || (value > 0 && word[0] == '0')) {
    Reject(word, "is not a plain whole number; write digits only, without thousands separators");
  }
  if (value < least) Reject(word, fmt::format("must be at least {}", least));
  return value;
}

bool IsZero(std::string_view word) {
  if (!LooksNumeric(word)) Reject(word, "is not a number");
  return word.find_first_of("123456789") == std::string_view::npos;
}

void Assign(Values& values, std::string_view name, const std::string& value) {
  const std::string& earlier = values.emplace(name, value).first->second;
  if (earlier != value) Reject(value, fmt::format("contradicts \"{}\"", Excerpt(earlier)));
}

// What a word without a name gives, after the values before it.
std::string_view NameOfWord(const std::string& word, const Values& earlier, bool is_last) {
  if (LooksNumeric(word)) {
    for (const char* size : {"m", "n", "k"}) {
      if (!earlier.contains(size)) return size;
    }
    // A record has these two after its mode.
    if (earlier.contains("mode") && earlier.contains("batch")) return "count";
    if (earlier.contains("mode") && !is_last) return "batch";
    Reject(word,
           "is a fourth number; write batch=N or count=N, name the columns in a header, or take "
           "out thousands separators");
  }
  if (word.size() <= 2 && word.find_first_not_of("ntcNTC") == std::string::npos) {
    return word.size() == 2 ? "transposes" : earlier.contains("transa") ? "transb" : "transa";
  }
  const bool is_mode = autogemm::ParseMathMode(Lowercase(word)).has_value();
  if (is_mode && (earlier.contains("type") || !ParseTypeName(word))) return "mode";
  if (ParseTypeName(word.substr(0, word.find('+')))) return "type";
  if (LookUp(kLayouts, word)) return "layout";
  Reject(word, "has no place in a row such as \"512 64 256 NT half\"; start a comment with #");
}

// CUTLASS's profiler gives the type and layout of each of the matrices A to D, as in "f16:row".
void AssignMatrices(const NamedValues& named, Values& values) {
  std::map<char, bool> row_major;
  for (const auto& [name, cell] : named) {
    if (!name.starts_with("matrix ")) continue;
    const std::string type = cell.substr(0, cell.find(':'));
    row_major[name.back()] =
        Choose<Layout>(kLayouts, cell.substr(type.size() + 1)) == Layout::kRowMajor;
    if (type == "tf32") Assign(values, "mode", type);
    if (type == "void") continue;
    Assign(values, name.back() < 'c' ? "type" : "outputtype", type == "tf32" ? "f32" : type);
  }
  if (row_major.empty()) return;
  const bool c_by_rows = row_major[row_major.contains('d') ? 'd' : 'c'];
  Assign(values, "layout", c_by_rows ? "row" : "column");
  Assign(values, "transa", row_major['a'] == c_by_rows ? "N" : "T");
  Assign(values, "transb", row_major['b'] == c_by_rows ? "N" : "T");
}

void ReadValue(const std::string& name, const std::string& word, ListedShape& row) {
  const auto type = [&] {
    if (const std::optional<DataType> known = ParseTypeName(word)) return *known;
    Reject(word, "is not a type that clgemm has");
  };
  // The name of the fourth matrix, the addend, happens to end in the fourth letter.
  const auto matrix = [&]() -> runtime::Placement& {
    return row.details.matrices.at(static_cast<std::size_t>(name.back() - 'a'));
  };
  if (name == "m") row.shape.m = WholeNumber(word, 1);
  if (name == "n") row.shape.n = WholeNumber(word, 1);
  if (name == "k") row.shape.k = WholeNumber(word, 1);
  if (name == "batch") row.shape.batch = WholeNumber(word, 1);
  if (name == "count") row.count = WholeNumber(word, 1);
  if (name == "transa") row.transpose_a = Choose<Transpose>(kTransposes, word);
  if (name == "transb") row.transpose_b = Choose<Transpose>(kTransposes, word);
  if (name == "type") row.type = ParseInputTypeNames(word);
  if (name == "type" && !row.type) Reject(word, "is not a type that clgemm has for A and B");
  if (name == "outputtype") row.details.output = type();
  if (name == "mode") row.mode = autogemm::ParseMathMode(Lowercase(word));
  if (name == "mode" && !row.mode) Reject(word, "is not a math mode");
  if (name.starts_with("ld")) matrix().ld = WholeNumber(word, 0);
  if (name.starts_with("offset")) matrix().offset = WholeNumber(word, 0);
  if (name.starts_with("stride")) matrix().stride = WholeNumber(word, 0);
  if (name == "listed") row.details.listed = Choose<bool>(kSwitches, word);
  if (name == "alpha") row.details.only_scales = IsZero(word);
  if (name == "beta") row.details.reads_c = !IsZero(word);
  if (name == "bias") row.details.bias = Choose<Bias>(kBiases, word);
  if (name == "floatbias") row.details.float_bias = Choose<bool>(kSwitches, word);
  if (name == "biasperitem") row.details.bias_per_item = Choose<bool>(kSwitches, word);
  if (name == "rowscales") row.details.row_scales = Choose<bool>(kSwitches, word);
  if (name == "columnscales") row.details.column_scales = Choose<bool>(kSwitches, word);
  if (name == "addend") row.details.addend = Choose<bool>(kSwitches, word);
  if (name == "grouping") row.details.grouping = Choose<Grouping>(runtime::kGroupingNames, word);
  if (name == "activation") {
    row.details.activation = Choose<Activation>(runtime::kActivationNames, word);
  }
}

// Row-major C = A B is column-major C' = B' A', in the same memory.
void SwapInputs(ListedShape& row) {
  std::swap(row.shape.m, row.shape.n);
  std::swap(row.transpose_a, row.transpose_b);
  row.was_row_major = true;
  if (row.type) row.type = row.InOwnOrder(*row.type);
  std::swap(row.details.matrices[0], row.details.matrices[1]);
  Bias& bias = row.details.bias;
  if (bias != Bias::kNone) bias = bias == Bias::kPerRow ? Bias::kPerColumn : Bias::kPerRow;
  std::swap(row.details.row_scales, row.details.column_scales);
  Grouping& grouping = row.details.grouping;
  if (grouping > Grouping::kListed) {
    grouping =
        grouping == Grouping::kCountedRows ? Grouping::kCountedColumns : Grouping::kCountedRows;
  }
}

}  // namespace

std::optional<DataType> ParseTypeName(std::string_view name) {
  if (name.ends_with("_r")) name.remove_suffix(2);  // ROCm's mark of a real type.
  const std::optional<std::size_t> index = LookUp(kTypeNames, name);
  return autogemm::ParseDataType(index ? FirstWord(kTypeNames[*index]) : Lowercase(name));
}

std::string_view ValueNamedBy(std::string_view heading) {
  // hipBLASLt's D is the output, though "dtype" is the inputs' type everywhere else.
  if (heading == "d_type") return "outputtype";
  const std::optional<std::size_t> index = LookUp(kValueNames, heading);
  return index ? FirstWord(kValueNames[*index]) : "";
}

bool LooksNumeric(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  const bool has_exponent = word.find("e-") != std::string_view::npos;
  return word.find_first_of("0123456789") == 0 &&
         (has_exponent || word.find_first_of("-:") == std::string_view::npos);
}

void RequireModeToApply(const ListedShape& row) {
  if (row.type && row.mode && !autogemm::AppliesTo(*row.mode, row.type->Plain())) {
    Reject(autogemm::NameOf(*row.mode),
           fmt::format("applies to {} only", autogemm::TypesWith(*row.mode)));
  }
}

ListedShape RowOf(const NamedValues& named, const std::vector<std::string>& words) {
  Values values;
  for (const auto& [name, cell] : named) Assign(values, name, cell);
  AssignMatrices(named, values);
  for (const std::string& word : words) {
    const std::size_t equals = word.find('=');
    const std::string_view name = equals == std::string::npos
                                      ? NameOfWord(word, values, &word == &words.back())
                                      : ValueNamedBy(word.substr(0, equals));
    if (name.empty()) Reject(word, "names no value of a row, such as batch, count or lda");
    Assign(values, name, word.substr(equals + 1));
  }
  if (const auto pair = values.find("transposes"); pair != values.end()) {
    if (pair->second.size() != 2) Reject(pair->second, "is not a pair of transposes such as NT");
    Assign(values, "transa", pair->second.substr(0, 1));
    Assign(values, "transb", pair->second.substr(1));
  }

  ListedShape row;
  for (const auto& [name, word] : values) ReadValue(name, word, row);
  if (row.shape.m == 0 || row.shape.n == 0 || row.shape.k == 0) {
    throw std::invalid_argument("a shape needs three sizes: m, n and k");
  }
  if (values.contains("transa") != values.contains("transb")) {
    throw std::invalid_argument("one transpose could be A's or B's; give both, as in TN");
  }
  RequireModeToApply(row);
  // Below this, no count of bytes overflows.
  const auto& [m, n, k, batch] = row.shape;
  const auto elements = [](auto... factors) { return (static_cast<double>(factors) * ...); };
  if (std::max(elements(m, n), elements(k, std::max(m, n))) > 0x1p56 / elements(batch)) {
    throw std::invalid_argument("the problem is larger than any device's memory");
  }
  row.details.listed |= row.details.grouping == Grouping::kListed;
  row.details.reads_c |= row.details.addend;
  if ((row.details.listed || row.details.grouping != Grouping::kNone) &&
      row.shape.batch > kMostListedItems) {
    Reject(values["batch"], fmt::format("is more than a list's {} items", kMostListedItems));
  }
  if (values.contains("layout") &&
      Choose<Layout>(kLayouts, values["layout"]) == Layout::kRowMajor) {
    SwapInputs(row);
  }
  return row;
}

testbed::Product ProductOf(const ListedShape& row) {
  const CallDetails& details = row.details;
  const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
  autogemm::Problem problem = autogemm::DenseProblem(row.type.value_or(DataType::kFloat),
                                                     row.mode.value_or(MathMode::kFp32),
                                                     row.transpose_a, row.transpose_b, row.shape);
  problem.epilogue = {details.bias, details.activation, details.row_scales, details.column_scales,
                      details.addend};
  if (details.output) problem.SetOutputType(*details.output);
  testbed::Product product = testbed::ProductOf(problem);
  Call& call = product.call;
  call.transpose_a = row.transpose_a;  // A problem forgets the conjugation of real types.
  call.transpose_b = row.transpose_b;
  if (details.only_scales) call.alpha = 0;
  // Scaling by 1 would be no work at all.
  call.beta = !details.reads_c ? 0 : details.only_scales ? -1 : 1;
  if (details.grouping == Grouping::kCountedRows) call.m *= call.batch_count;
  if (details.grouping == Grouping::kCountedColumns) call.n *= call.batch_count;
  if (details.float_bias) product.epilogue.bias_type = DataType::kFloat;
  if (details.bias_per_item) product.epilogue.bias_stride = product.BiasLength();
  for (const testbed::Role role : testbed::RolesOf(call)) {
    const auto& [ld, offset, stride] = details.matrices[static_cast<std::size_t>(role)];
    const testbed::Storage storage = testbed::StorageOf(call, role);
    Matrix<void>& matrix = testbed::MatrixOf(call, role);
    matrix = {nullptr, ld > 0 ? size(ld) : storage.line_length, size(offset)};
    // A typical group may be a little longer than those that were recorded.
    if (details.grouping != Grouping::kNone && matrix.ld < storage.line_length) {
      matrix.ld += (storage.line_length / autogemm::kMaxAlignment + 1) * autogemm::kMaxAlignment;
    }
    if (call.batch_count > 1) matrix.stride = stride ? size(*stride) : matrix.ld * storage.lines;
    // The offset alone tells how well a list's items are aligned.
    if (details.listed) matrix.stride += (0 - matrix.stride) % autogemm::kMaxAlignment;
    // Without gaps, validation would count the groups instead of listing them.
    if (details.grouping == Grouping::kListed) matrix.stride += autogemm::kMaxAlignment;
  }
  testbed::ArrangeBatch(product, details.listed, details.grouping);
  return product;
}

}  // namespace clgemm::tuner
