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

struct File {
  std::string name;
  database::Contents contents;
};

File ReadNamedFile(const std::string& path) {
  if (!platform::Exists(path)) throw std::invalid_argument(path + ": there is no such file");
  return {path, database::ReadDatabase(path)};
}

// The files named, which have to exist; else the user's database, which need not.
std::vector<File> ReadFiles(const Arguments& arguments) {
  std::vector<File> files;
  std::ranges::transform(arguments.files, std::back_inserter(files), ReadNamedFile);
  if (arguments.shipped) {
    for (const auto& [name, text] : database::ShippedFiles()) {
      files.push_back({"built-in " + std::string(name), database::ParseDatabase(text)});
    }
  } else if (files.empty()) {
    const std::string path = DatabasePath(arguments);
    files.push_back(arguments.database.empty() ? File{path, database::ReadDatabase(path)}
                                               : ReadNamedFile(path));
  }
  return files;
}

std::vector<std::string> ProblemsOf(const std::vector<File>& files) {
  std::vector<std::string> problems;
  for (const File& file : files) {
    for (const std::string& problem : file.contents.problems) {
      problems.push_back(problem.starts_with(file.name) ? problem : file.name + ": " + problem);
    }
  }
  return problems;
}

bool AllReadable(const std::vector<File>& files) {
  return std::ranges::all_of(files, [](const File& file) { return file.contents.readable; });
}

Table EntryTable(const database::DeviceEntries& device,
                 const std::vector<autogemm::InputTypes>& types) {
  Table table{KeyColumns({"gflops", "variant"})};
  for (const database::Entry& entry : device.entries) {
    if (!types.empty() && std::ranges::count(types, entry.key.type) == 0) continue;
    table.rows.push_back(
        KeyCells(entry.key, {Gflops(entry.key, entry.seconds), ToString(entry.variant)}));
  }
  return table;
}

}  // namespace

int ShowDatabase(const Arguments& arguments) {
  const std::vector<autogemm::InputTypes> types = TypesOf(arguments);
  const std::vector<File> files = ReadFiles(arguments);
  const std::string wanted = Lowercase(opencl::IsDeviceIndex(arguments.device)
                                           ? opencl::ChooseDevice(arguments.device).traits.name
                                           : arguments.device);
  Table all{KeyColumns({"gflops", "variant", "device", "file"})};
  for (const File& file : files) {
    std::string text;
    for (const database::DeviceEntries& entries : file.contents.devices) {
      const database::Device& device = entries.device;
      if (Lowercase(device.name).find(wanted) == std::string::npos) continue;
      Table table = EntryTable(entries, types);
      if (table.rows.empty()) continue;
      text += fmt::format("\n{} ({}, driver {}): {}\n{}", ToText(device.name),
                          ToText(device.platform), ToText(device.driver),
                          Counted(std::ssize(table.rows), "entry", "entries"), ToText(table));
      for (std::vector<Json>& row : table.rows) {
        row.insert(row.end(), {device.name, file.name});
        all.rows.push_back(std::move(row));
      }
    }
    if (!arguments.json) Print(file.name + (text.empty() ? ": no entries" : "\n" + text));
  }
  if (arguments.json) Print(Dump({{"entries", all}, {"problems", ProblemsOf(files)}}));
  for (const std::string& problem : ProblemsOf(files)) PrintError(problem);
  return AllReadable(files) ? kSuccess : kFailure;
}

int ValidateDatabases(const Arguments& arguments) {
  const std::vector<File> files = ReadFiles(arguments);
  Table table{{"file", "valid", "devices", "entries"}};
  for (const File& file : files) {
    std::int64_t entries = 0;
    for (const auto& device : file.contents.devices) entries += std::ssize(device.entries);
    table.rows.push_back(
        {file.name, file.contents.problems.empty(), std::ssize(file.contents.devices), entries});
  }
  const std::vector<std::string> problems = ProblemsOf(files);
  if (arguments.json) {
    Print(Dump({{"files", table}, {"problems", problems}}));
  } else {
    Print(ToText(table));
    for (const std::string& problem : problems) Print(problem);
  }
  return problems.empty() ? kSuccess : kFailure;
}

int MergeDatabases(const Arguments& arguments) {
  const std::vector<File> files = ReadFiles(arguments);
  for (const std::string& problem : ProblemsOf(files)) PrintError(problem);
  if (!AllReadable(files)) throw std::runtime_error("nothing was merged");
  std::vector<database::DeviceEntries> devices;
  for (const File& file : files)
    std::ranges::copy(file.contents.devices, std::back_inserter(devices));
  const std::string path = DatabasePath(arguments);
  const auto [added, replaced, kept] = database::MergeEntries(path, devices);
  Print(arguments.json
            ? Dump({{"database", path}, {"added", added}, {"replaced", replaced}, {"kept", kept}})
            : fmt::format("{}: {} added, {} replaced by faster ones, {} kept", path, added,
                          replaced, kept));
  return kSuccess;
}

}  // namespace clgemm::tuner
