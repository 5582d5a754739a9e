#include "library/database/reader.hpp"

#include <system_error>

#include "library/database/document.hpp"
#include "library/platform/files.hpp"

namespace clgemm::database {
namespace {

// Past this the file is junk, and listing every fault of it would hold up the caller.
constexpr std::size_t kMaxProblems = 10000;

Contents Unreadable(const std::string& reason) {
  return {.problems = {"the whole file is skipped: " + reason}, .readable = false};
}

void NoteSkipped(const std::string& where, const std::exception& reason, Contents& contents) {
  if (contents.problems.size() == kMaxProblems) {
    throw std::length_error("it has more than " + std::to_string(kMaxProblems) + " faults");
  }
  contents.problems.push_back(where + " is skipped: " + reason.what());
}

void ReadDeviceEntries(const Json& device, const std::string& where, Contents& contents) {
  DeviceEntries read{.device = ReadDevice(device)};
  const VariantTable variants(device.at("variants"));
  const Json& entries = device.at("entries");
  for (std::size_t index = 0; index < entries.size(); ++index) {
    try {
      read.entries.push_back(variants.ReadEntry(entries[index]));
    } catch (const std::invalid_argument& reason) {
      NoteSkipped(where + ", entry " + std::to_string(index + 1), reason, contents);
    }
  }
  contents.devices.push_back(std::move(read));
}

Contents ReadDevices(const Json& devices) {
  Contents contents;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const std::string where = "device " + std::to_string(index + 1);
    try {
      ReadDeviceEntries(devices[index], where, contents);
    } catch (const std::invalid_argument& reason) {
      NoteSkipped(where, reason, contents);
    }
  }
  return contents;
}

}  // namespace

Contents ParseDatabase(std::string_view text) {
  try {
    return ReadDevices(ParseDocument(text).at("devices"));
  } catch (const FormatError& reason) {
    return Unreadable(reason.what());
  } catch (const std::length_error& reason) {
    return Unreadable(reason.what());
  }
}

Contents ReadDatabase(const std::string& path) {
  try {
    return ParseDatabase(platform::ReadFile(path, kMaxFileBytes).value_or(""));
  } catch (const std::system_error& reason) {
    return Unreadable(reason.what());
  }
}

}  // namespace clgemm::database
