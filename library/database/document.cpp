#include "library/database/document.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "library/database/reader.hpp"

namespace clgemm::database {
namespace {

// Members are written in this order, and any others after them.
constexpr std::array<std::string_view, 20> kMemberOrder = {
    "$schema",  "version", "devices", "name",       "architecture", "platform",    "driver",
    "variants", "entries", "family",  "parameters", "type",         "mode",        "transposes",
    "m",        "n",       "k",       "batch",      "variant",      "microseconds"};

// Below the document, its devices, a device and its tables, each value takes one line.
constexpr int kOneLineDepth = 4;

std::string Dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// A value as a message shows it.
std::string Excerpt(const Json& value) {
  constexpr std::size_t kLength = 60;
  const std::string text = value.dump(-1, ' ', true, Json::error_handler_t::replace);
  return text.size() <= kLength ? text : text.substr(0, kLength) + "...";
}

// Counted before parsing, so that refusal is quick and nothing recurses deeply.
void RequireShallow(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (letter == '\\') ++at;
    } else if (letter == ']' || letter == '}') {
      --depth;
    } else if ((letter == '[' || letter == '{') && ++depth > kMaxNesting) {
      throw FormatError("it nests deeper than " + std::to_string(kMaxNesting) + " levels");
    }
  }
}

Json ParseJson(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw FormatError("it is in UTF-16; save it as UTF-8");
  }
  // The parser would take this for the end, and a rewrite would lose what follows.
  if (text.find('\0') != std::string_view::npos) throw FormatError("it holds a NUL byte");
  RequireShallow(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // "[json.exception.id] words"
    throw FormatError("it is not JSON: " + AsStored(message.substr(message.find(' ') + 1, 240)));
  }
}

[[noreturn]] void RefuseValue(const char* name, const Json& value, const std::string& wanted) {
  throw FormatError(Quoted(name) + " is " + Excerpt(value) + ", not " + wanted);
}

const Json& Member(const Json& object, const char* name) {
  if (!object.is_object()) throw FormatError(Excerpt(object) + " is not an object");
  const auto found = object.find(name);
  if (found == object.end()) throw FormatError(Quoted(name) + " is missing");
  return *found;
}

const Json& MemberOfType(const Json& object, const char* name, Json::value_t type) {
  const Json& value = Member(object, name);
  if (value.type() != type) {
    RefuseValue(name, value, std::string("a JSON ") + Json(type).type_name());
  }
  return value;
}

const std::string& TextMember(const Json& object, const char* name) {
  return MemberOfType(object, name, Json::value_t::string).get_ref<const std::string&>();
}

std::string OptionalText(const Json& object, const char* name) {
  return object.contains(name) ? TextMember(object, name) : "";
}

std::int64_t WholeMember(const Json& object, const char* name, std::int64_t least,
                         std::int64_t most) {
  const Json& value = Member(object, name);
  if (!value.is_number_integer() || value.get<double>() < static_cast<double>(least) ||
      value.get<double>() > static_cast<double>(most)) {
    RefuseValue(name, value,
                "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return value.get<std::int64_t>();
}

std::int64_t ReadExtent(const Json& entry, const char* name) {
  return WholeMember(entry, name, 1, autogemm::kMaxExtent);
}

autogemm::Shape ReadShape(const Json& entry) {
  const autogemm::Shape shape{ReadExtent(entry, "m"), ReadExtent(entry, "n"),
                              ReadExtent(entry, "k"),
                              entry.contains("batch") ? ReadExtent(entry, "batch") : 1};
  // Families multiply extents in 64 bits.
  constexpr std::int64_t kMaxProducts = std::int64_t{1} << 56;
  if (shape.m * shape.n > kMaxProducts / (shape.k * shape.batch)) {
    throw FormatError("m * n * k * batch is past 2^56");
  }
  return shape;
}

autogemm::InputTypes ReadType(const Json& entry) {
  if (const auto types = autogemm::ParseInputTypes(TextMember(entry, "type"))) return *types;
  std::string names;
  for (const DataType known : autogemm::kInputTypes) {
    names.append(" ").append(autogemm::NameOf(known));
  }
  RefuseValue("type", entry.at("type"),
              "one of" + names + " e4m3 e5m2, or a pair such as q4_k+float");
}

MathMode ReadMode(const Json& entry, DataType type) {
  if (!entry.contains("mode")) return MathMode::kFp32;
  const std::optional<MathMode> mode = autogemm::ParseMathMode(TextMember(entry, "mode"));
  if (!mode || *mode == MathMode::kDefault) {
    RefuseValue("mode", entry.at("mode"), autogemm::kMathModeNames);
  }
  if (!autogemm::AppliesTo(*mode, type)) {
    throw FormatError("the mode " + Excerpt(entry.at("mode")) + " applies to " +
                      std::string(autogemm::TypesWith(*mode)) + " only");
  }
  return *mode;
}

double ReadSeconds(const Json& entry) {
  const Json& value = Member(entry, "microseconds");
  if (!value.is_number() || value.get<double>() < 1e-3 || value.get<double>() > 1e12) {
    RefuseValue("microseconds", value, "a time from 0.001 to 1e12");
  }
  return value.get<double>() * 1e-6;
}

std::vector<Json::const_iterator> InWritingOrder(const Json& container) {
  std::vector<Json::const_iterator> members;
  for (auto member = container.begin(); member != container.end(); ++member) {
    members.push_back(member);
  }
  if (container.is_object()) {
    std::ranges::stable_sort(members, {}, [](const Json::const_iterator& member) {
      return std::ranges::find(kMemberOrder, member.key()) - kMemberOrder.begin();
    });
  }
  return members;
}

void AppendValue(const Json& value, int depth, std::string& text) {
  if (!value.is_structured() || value.empty()) {
    text += Dump(value);
    return;
  }
  const bool one_line = depth >= kOneLineDepth;
  const std::string closing_break = one_line ? "" : "\n" + std::string(depth, ' ');
  const std::string member_break = one_line ? "" : closing_break + " ";
  const char* separator = "";
  text += value.is_object() ? '{' : '[';
  for (const Json::const_iterator& member : InWritingOrder(value)) {
    text.append(separator).append(member_break);
    if (value.is_object()) text.append(Quoted(member.key())).append(": ");
    AppendValue(*member, depth + 1, text);
    separator = one_line ? ", " : ",";
  }
  text.append(closing_break) += value.is_object() ? '}' : ']';
}

}  // namespace

Json ParseDocument(std::string_view text) {
  if (std::ssize(text) > kMaxFileBytes) {
    throw FormatError("it is larger than " + std::to_string(kMaxFileBytes) + " bytes");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (text.find_first_not_of(" \t\r\n") == std::string_view::npos) {
    return {{"version", kFormatVersion}, {"devices", Json::array()}};
  }
  Json document = ParseJson(text);
  const std::int64_t version = WholeMember(document, "version", 1, std::numeric_limits<int>::max());
  if (version > kFormatVersion) {
    throw FormatError("its format is version " + std::to_string(version) +
                      ", and this clgemm reads up to version " + std::to_string(kFormatVersion));
  }
  MemberOfType(document, "devices", Json::value_t::array);
  return document;
}

std::string FormatDocument(const Json& document) {
  std::string text;
  AppendValue(document, 0, text);
  return text + "\n";
}

std::string Quoted(std::string_view text) { return Dump(text); }

std::string AsStored(std::string_view text) { return Json::parse(Quoted(text)).get<std::string>(); }

Device ReadDevice(const Json& device) {
  Device identity{TextMember(device, "name"), OptionalText(device, "architecture"),
                  OptionalText(device, "platform"), OptionalText(device, "driver")};
  MemberOfType(device, "variants", Json::value_t::object);
  MemberOfType(device, "entries", Json::value_t::array);
  return identity;
}

autogemm::Variant ReadVariant(const Json& variant) {
  const std::string& family = TextMember(variant, "family");
  std::vector<std::pair<std::string, int>> parameters;
  if (variant.contains("parameters")) {
    using Limits = std::numeric_limits<int>;
    const Json& values = MemberOfType(variant, "parameters", Json::value_t::object);
    for (const auto& value : values.items()) {
      parameters.emplace_back(
          value.key(),
          static_cast<int>(WholeMember(values, value.key().c_str(), Limits::min(), Limits::max())));
    }
  }
  return autogemm::MakeVariant(family, parameters);
}

EntryKey ReadKey(const Json& entry) {
  EntryKey key{.type = ReadType(entry)};
  key.mode = ReadMode(entry, key.type.Plain());
  const std::string& letters = TextMember(entry, "transposes");
  if (letters.size() != 2 || letters.find_first_not_of("NTC") != std::string::npos) {
    RefuseValue("transposes", letters, "NN, NT, TN or TT");
  }
  key.transpose_a = letters[0] == 'N' ? Transpose::kNo : Transpose::kYes;
  key.transpose_b = letters[1] == 'N' ? Transpose::kNo : Transpose::kYes;
  key.shape = ReadShape(entry);
  if (!autogemm::KeepsBlocksWhole(key.type, key.transpose_a, key.transpose_b, key.shape.k)) {
    throw FormatError("its transposes or its k do not suit blocks");
  }
  return key;
}

VariantTable::VariantTable(const Json& variants) {
  for (const auto& variant : variants.items()) {
    try {
      variants_.emplace(variant.key(), ReadVariant(variant.value()));
    } catch (const std::invalid_argument& fault) {
      // Every entry that names the variant repeats this, so it must not grow with the file.
      faults_.emplace(variant.key(), AsStored(std::string_view(fault.what()).substr(0, 400)));
    }
  }
}

Entry VariantTable::ReadEntry(const Json& entry) const {
  const EntryKey key = ReadKey(entry);
  const std::string& name = TextMember(entry, "variant");
  if (const auto variant = variants_.find(name); variant != variants_.end()) {
    return {key, variant->second, ReadSeconds(entry)};
  }
  const auto fault = faults_.find(name);
  throw FormatError("variant " + Excerpt(name) +
                    (fault == faults_.end() ? " is not in \"variants\"" : ": " + fault->second));
}

}  // namespace clgemm::database
