// clblas-tune database: show, validate and merge.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "library/database/writer.hpp"
#include "library/opencl/devices.hpp"
#include "library/platform/files.hpp"
#include "library/tuner/commands/commands.hpp"
#include "library/tuner/output/summary.hpp"

namespace clgemm::tuner {
namespace {

struct Databases {
  std::vector<std::pair<std::string, database::Contents>> files;
  std::vector<std::string> problems;  // Each starts with its file's name.
  bool readable = true;

  void Add(const std::string& name, const database::Contents& contents) {
    files.emplace_back(name, contents);
    for (const std::string& problem : contents.problems)
      problems.push_back(problem.starts_with(name) ? problem : name + ": " + problem);
    readable = readable && contents.readable;
  }
};

// The files named, which have to exist; else the user's database, which need not.
Databases ReadDatabases(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.files;
  if (paths.empty() && !arguments.shipped) paths.push_back(DatabasePath(arguments));
  const bool named = !arguments.files.empty() || !arguments.database.empty();
  Databases read;
  for (const std::string& path : paths) {
    if (named && !platform::Exists(path))
      throw std::invalid_argument(path + ": there is no such file");
    read.Add(path, database::ReadDatabase(path));
  }
  if (!arguments.shipped) return read;
  for (const auto& [name, text] : database::ShippedFiles())
    read.Add("built-in " + std::string(name), database::ParseDatabase(text));
  return read;
}

}  // namespace

int ShowDatabase(const Arguments& arguments) {
  const std::vector<autogemm::InputTypes> types = TypesOf(arguments);
  const Databases read = ReadDatabases(arguments);
  const std::string wanted = Lowercase(opencl::IsDeviceIndex(arguments.device)
                                           ? opencl::ChooseDevice(arguments.device).traits.name
                                           : arguments.device);
  Json all = Json::array();
  for (const auto& [file, contents] : read.files) {
    std::string text;
    for (const auto& [device, entries] : contents.devices) {
      if (Lowercase(device.name).find(wanted) == std::string::npos) continue;
      Json table;
      for (const auto& [key, variant, seconds] : entries) {
        if (!types.empty() && std::ranges::count(types, key.type) == 0) continue;
        table += KeyJson(key, {{"gflops", Gflops(key, seconds)}, {"variant", ToString(variant)}});
        all.emplace_back(table.back()).update({{"device", device.name}, {"file", file}});
      }
      if (table.empty()) continue;
      text += fmt::format("\n{} ({}, driver {}): {}\n{}", ToText(device.name),
                          ToText(device.platform), ToText(device.driver),
                          Counted(std::ssize(table), "entry", "entries"), TableText(table));
    }
    if (!arguments.json) Print(file + (text.empty() ? ": no entries" : "\n" + text));
  }
  if (arguments.json) Print(Dump({{"entries", all}, {"problems", read.problems}}));
  for (const std::string& problem : read.problems) PrintError(problem);
  return read.readable ? kSuccess : kFailure;
}

int ValidateDatabases(const Arguments& arguments) {
  const Databases read = ReadDatabases(arguments);
  Json table = Json::array();
  for (const auto& [file, contents] : read.files) {
    std::size_t entries = 0;
    for (const auto& device : contents.devices) entries += device.entries.size();
    table.push_back({{"file", file},
                     {"valid", contents.problems.empty()},
                     {"devices", contents.devices.size()},
                     {"entries", entries}});
  }
  std::string text = TableText(table);
  for (const std::string& problem : read.problems) text += problem + "\n";
  Print(arguments.json ? Dump({{"files", table}, {"problems", read.problems}}) : text);
  return read.problems.empty() ? kSuccess : kFailure;
}

int MergeDatabases(const Arguments& arguments) {
  const Databases read = ReadDatabases(arguments);
  for (const std::string& problem : read.problems) PrintError(problem);
  if (!read.readable) throw std::runtime_error("nothing was merged");
  std::vector<database::DeviceEntries> devices;
  for (const auto& [file, contents] : read.files)
    std::ranges::copy(contents.devices, std::back_inserter(devices));
  const std::string path = DatabasePath(arguments);
  const auto [added, replaced, kept] = database::MergeEntries(path, devices);
  Print(arguments.json
            ? Dump({{"database", path}, {"added", added}, {"replaced", replaced}, {"kept", kept}})
            : fmt::format("{}: {} added, {} replaced by faster ones, {} kept", path, added,
                          replaced, kept));
  return kSuccess;
}

}  // namespace clgemm::tuner
