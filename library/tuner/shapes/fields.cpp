#include "library/tuner/shapes/fields.hpp"

#include <algorithm>
#include <charconv>
#include <stdexcept>
#include <utility>

#include "library/tuner/shapes/cells.hpp"

namespace clgemm::tuner {
namespace {

/// Names are compared in lower case and without punctuation.
template <typename Value>
std::optional<Value> LookUp(const std::map<std::string_view, Value>& names, std::string_view name) {
  std::string plain = Lowercase(name);
  std::erase_if(plain, [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  const auto found = names.find(plain);
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Layout> ParseLayoutName(std::string_view name) {
  using enum Layout;
  static const std::map<std::string_view, Layout> names = {
      {"row", kRowMajor},       {"rowmajor", kRowMajor},    {"col", kColumnMajor},
      {"column", kColumnMajor}, {"colmajor", kColumnMajor}, {"columnmajor", kColumnMajor}};
  return LookUp(names, name);
}

std::optional<Transpose> ParseTransposeName(std::string_view name) {
  using enum Transpose;
  static const std::map<std::string_view, Transpose> names = {
      {"n", kNo},  {"no", kNo},   {"false", kNo}, {"0", kNo}, {"c", kConjugate},
      {"t", kYes}, {"yes", kYes}, {"true", kYes}, {"1", kYes}};
  return LookUp(names, name);
}

std::optional<MathMode> ParseModeName(std::string_view name) {
  return autogemm::ParseMathMode(Lowercase(name));
}

std::int64_t ParseWholeNumber(std::string_view word) {
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const std::string_view rest = word.substr(static_cast<std::size_t>(stop - word.data()));
  if (error == std::errc::result_out_of_range) Reject(word, "is too large");
  // Spreadsheets add decimals. Three of them, or a leading zero, may be a group of thousands.
  const bool whole = rest.empty() || rest == ".0" || rest == ".00" || rest == ",0" || rest == ",00";
  if (error != std::errc() || !whole || (word.size() > 1 && word[0] == '0')) {
    Reject(word, "is not a plain whole number; write digits only, without thousands separators");
  }
  if (value < 1) Reject(word, "must be at least 1");
  return value;
}

/// What a word stands for in a row without a header, given the words before it.
Field GuessField(const std::string& word, const Fields& earlier) {
  using enum Field;
  if (LooksNumeric(word)) {
    for (const Field extent : {kM, kN, kK}) {
      if (!earlier.contains(extent)) return extent;
    }
    // A record has these two after its mode.
    if (earlier.contains(kMode)) return earlier.contains(kBatch) ? kCount : kBatch;
    Reject(word,
           "is a fourth number; write batch=N or count=N, name the columns in a header, or take "
           "out thousands separators");
  }
  if (IsTransposeLetters(word)) {
    if (word.size() == 2) return kTransposes;
    return earlier.contains(kTransposeA) ? kTransposeB : kTransposeA;
  }
  if (ParseModeName(word) && (earlier.contains(kType) || !ParseTypeName(word))) return kMode;
  if (ParseTypeName(word)) return kType;
  if (ParseLayoutName(word)) return kLayout;
  Reject(word, "is not a size, a pair of transposes, a type or a mode; start a comment with #");
}

template <typename Value>
Value Require(const std::optional<Value>& value, std::string_view word, std::string_view kind) {
  if (!value) Reject(word, "is not " + std::string(kind));
  return *value;
}

void ReadField(Field field, const std::string& word, ListedShape& row, Layout& layout) {
  const auto transpose = [&](std::string_view name) {
    return Require(ParseTransposeName(name), word, "a transpose: N, T or C");
  };
  switch (field) {
    case Field::kM:
      row.shape.m = ParseWholeNumber(word);
      break;
    case Field::kN:
      row.shape.n = ParseWholeNumber(word);
      break;
    case Field::kK:
      row.shape.k = ParseWholeNumber(word);
      break;
    case Field::kBatch:
      row.shape.batch = ParseWholeNumber(word);
      break;
    case Field::kCount:
      row.count = ParseWholeNumber(word);
      break;
    case Field::kTransposeA:
      row.transpose_a = transpose(word);
      break;
    case Field::kTransposeB:
      row.transpose_b = transpose(word);
      break;
    case Field::kTransposes:
      if (word.size() != 2) Reject(word, "is not a pair of transposes such as NT");
      row.transpose_a = transpose(word.substr(0, 1));
      row.transpose_b = transpose(word.substr(1));
      break;
    case Field::kType:
      row.type = Require(ParseTypeName(word), word, "a type of A and B");
      break;
    case Field::kMode:
      row.mode = Require(ParseModeName(word), word, "fp32, split or tf32");
      break;
    case Field::kLayout:
      layout = Require(ParseLayoutName(word), word, "row-major or column-major");
      break;
  }
}

}  // namespace

std::optional<DataType> ParseTypeName(std::string_view name) {
  using enum DataType;
  static const std::map<std::string_view, DataType> names = {{"float", kFloat},
                                                             {"single", kFloat},
                                                             {"float32", kFloat},
                                                             {"fp32", kFloat},
                                                             {"f32", kFloat},
                                                             {"sgemm", kFloat},
                                                             {"double", kDouble},
                                                             {"float64", kDouble},
                                                             {"fp64", kDouble},
                                                             {"f64", kDouble},
                                                             {"dgemm", kDouble},
                                                             {"complexfloat", kComplexFloat},
                                                             {"complex64", kComplexFloat},
                                                             {"cgemm", kComplexFloat},
                                                             {"complexdouble", kComplexDouble},
                                                             {"complex128", kComplexDouble},
                                                             {"zgemm", kComplexDouble},
                                                             {"half", kHalf},
                                                             {"float16", kHalf},
                                                             {"fp16", kHalf},
                                                             {"f16", kHalf},
                                                             {"hgemm", kHalf},
                                                             {"bfloat16", kBFloat16},
                                                             {"bf16", kBFloat16},
                                                             {"int8", kInt8},
                                                             {"i8", kInt8}};
  return LookUp(names, name);
}

std::optional<Field> ParseFieldName(std::string_view name) {
  using enum Field;
  static const std::map<std::string_view, Field> names = {{"m", kM},
                                                          {"n", kN},
                                                          {"k", kK},
                                                          {"transposes", kTransposes},
                                                          {"transpose", kTransposes},
                                                          {"trans", kTransposes},
                                                          {"transa", kTransposeA},
                                                          {"transposea", kTransposeA},
                                                          {"opa", kTransposeA},
                                                          {"ta", kTransposeA},
                                                          {"at", kTransposeA},
                                                          {"transb", kTransposeB},
                                                          {"transposeb", kTransposeB},
                                                          {"opb", kTransposeB},
                                                          {"tb", kTransposeB},
                                                          {"bt", kTransposeB},
                                                          {"type", kType},
                                                          {"dtype", kType},
                                                          {"datatype", kType},
                                                          {"precision", kType},
                                                          {"mode", kMode},
                                                          {"mathmode", kMode},
                                                          {"batch", kBatch},
                                                          {"batches", kBatch},
                                                          {"batchcount", kBatch},
                                                          {"batchsize", kBatch},
                                                          {"count", kCount},
                                                          {"calls", kCount},
                                                          {"layout", kLayout},
                                                          {"order", kLayout}};
  return LookUp(names, name);
}

bool IsTransposeLetters(std::string_view word) {
  return word.size() <= 2 && word.find_first_not_of("ntcNTC") == std::string_view::npos;
}

bool LooksNumeric(std::string_view word) {
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  return !word.empty() && word[0] >= '0' && word[0] <= '9' &&
         word.find_first_not_of("0123456789.,'eE+") == std::string_view::npos;
}

void Reject(std::string_view word, std::string_view complaint) {
  constexpr std::size_t kLongestQuote = 40;
  throw std::invalid_argument('"' + std::string(word.substr(0, kLongestQuote)) + "\" " +
                              std::string(complaint));
}

void Assign(Fields& fields, Field field, const std::string& value) {
  if (!fields.emplace(field, value).second) Reject(value, "gives a value that the row already has");
}

Fields FieldsOfWords(const std::vector<std::string>& words, Fields fields) {
  bool guessed_batch = false;
  for (const std::string& word : words) {
    if (const std::size_t equals = word.find('='); equals != std::string::npos) {
      const auto field = ParseFieldName(word.substr(0, equals));
      if (!field) Reject(word, "names none of m, n, k, transposes, type, mode, batch and count");
      Assign(fields, *field, word.substr(equals + 1));
    } else {
      const Field field = GuessField(word, fields);
      guessed_batch = guessed_batch || field == Field::kBatch;
      Assign(fields, field, word);
    }
  }
  if (guessed_batch && !fields.contains(Field::kCount)) {
    Reject(fields[Field::kBatch], "could be a batch or a count; write batch=N or count=N");
  }
  return fields;
}

ListedShape RowOf(const Fields& fields) {
  ListedShape row;
  Layout layout = Layout::kColumnMajor;
  for (const auto& [field, word] : fields) ReadField(field, word, row, layout);
  if (row.shape.m == 0 || row.shape.n == 0 || row.shape.k == 0) {
    throw std::invalid_argument("a shape needs three sizes: m, n and k");
  }
  if (fields.contains(Field::kTransposeA) != fields.contains(Field::kTransposeB)) {
    throw std::invalid_argument("one transpose could be A's or B's; give both, as in TN");
  }
  if (row.type.value_or(DataType::kFloat) != DataType::kFloat &&
      (row.mode == MathMode::kSplit || row.mode == MathMode::kTf32)) {
    Reject(fields.at(Field::kMode), "applies to float only");
  }
  if (layout == Layout::kRowMajor) {
    std::swap(row.shape.m, row.shape.n);
    std::swap(row.transpose_a, row.transpose_b);
  }
  return row;
}

}  // namespace clgemm::tuner
