// The meaning of the arguments that several commands share.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <system_error>

#include "library/runtime/support/settings.hpp"
#include "library/tuner/commands/commands.hpp"

namespace clgemm::tuner {
namespace {

constexpr double kLongestDuration = 7 * 24 * 3600;

template <typename Value, typename All, typename Parse>
std::vector<Value> ParseNames(const std::vector<std::string>& names, std::string_view kind,
                              const All& all, const Parse& parse) {
  std::vector<Value> values;
  const auto add = [&](Value value) {
    if (std::ranges::count(values, value) == 0) values.push_back(value);
  };
  for (const std::string& name : names) {
    if (Lowercase(name) == "all") {
      std::ranges::for_each(all, add);
    } else if (const std::optional<Value> value = parse(name)) {
      add(*value);
    } else {
      std::string allowed;
      for (const auto each : all) allowed += std::string(autogemm::NameOf(each)) + ", ";
      throw std::invalid_argument(
          fmt::format("\"{}\" is not a {}; choose from {}or all", name, kind, allowed));
    }
  }
  return values;
}

std::vector<MathMode> ModesOf(const Arguments& arguments) {
  std::vector<MathMode> modes = ParseNames<MathMode>(
      arguments.modes, "mode", autogemm::kMathModes, [](const std::string& name) {
        const auto mode = autogemm::ParseMathMode(Lowercase(name));
        return mode == MathMode::kDefault ? std::nullopt : mode;
      });
  const std::vector<autogemm::InputTypes> types = TypesOf(arguments);
  const auto is_used = [&](MathMode mode) {
    return std::ranges::any_of(
        types, [&](autogemm::InputTypes type) { return autogemm::AppliesTo(mode, type.Plain()); });
  };
  if (!modes.empty() && !types.empty() && std::ranges::none_of(modes, is_used)) {
    throw std::invalid_argument(fmt::format("--mode applies to {} only, which --type leaves out",
                                            autogemm::TypesWith(modes.back())));
  }
  return modes;
}

}  // namespace

double ParseDuration(const std::string& option, const std::string& text) {
  static const std::map<std::string, double> units = {{"", 1},   {"s", 1},    {"sec", 1},
                                                      {"m", 60}, {"min", 60}, {"h", 3600}};
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  const auto unit = units.find(Lowercase(Trim(end)));
  if (unit == units.end() || !(number > 0) || number * unit->second > kLongestDuration) {
    throw std::invalid_argument(fmt::format(
        "{} takes a time above 0 and up to a week, such as 90, 90s, 2m or 1h, not \"{}\"", option,
        text));
  }
  return number * unit->second;
}

std::vector<autogemm::InputTypes> TypesOf(const Arguments& arguments) {
  return ParseNames<autogemm::InputTypes>(arguments.types, "type", autogemm::kInputTypes,
                                          ParseInputTypeNames);
}

WorkloadRequest WorkloadRequestOf(const Arguments& arguments) {
  WorkloadRequest request{.builtin = arguments.shape_files.empty(),
                          .types = TypesOf(arguments),
                          .modes = ModesOf(arguments)};
  for (const std::string& file : arguments.shape_files) {
    if (file == "builtin") {
      request.builtin = true;
      continue;
    }
    try {
      std::ranges::move(ReadShapeList(file), std::back_inserter(request.listed));
    } catch (const std::system_error& error) {
      throw std::invalid_argument(error.what());
    }
  }
  return request;
}

testbed::Product ProductOf(const Arguments& arguments) {
  ListedShape row = ParseRow(fmt::to_string(fmt::join(arguments.problem, " ")));
  const std::vector<autogemm::InputTypes> types = TypesOf(arguments);
  const std::vector<MathMode> modes = ModesOf(arguments);
  if (types.size() + row.type.has_value() > 1 || modes.size() + row.mode.has_value() > 1) {
    throw std::invalid_argument("a problem has one type and one mode");
  }
  if (!types.empty()) row.type = row.InOwnOrder(types[0]);
  if (!modes.empty()) row.mode = modes[0];
  RequireModeToApply(row);
  if (row.mode.value_or(MathMode::kDefault) == MathMode::kDefault)
    row.mode = runtime::CurrentSettings().math_mode;
  return ProductOf(row);
}

std::string DatabasePath(const Arguments& arguments) {
  if (!arguments.database.empty()) return arguments.database;
  if (std::optional<std::string> path = database::UserDatabasePath()) return *std::move(path);
  throw std::invalid_argument(
      "there is no home folder for the database; give --database or set CLGEMM_DATABASE");
}

}  // namespace clgemm::tuner
