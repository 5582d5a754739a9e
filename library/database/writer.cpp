#include "library/database/writer.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "library/database/document.hpp"
#include "library/database/identity.hpp"
#include "library/platform/files.hpp"

namespace clgemm::database {
namespace {

// Four significant digits, computed so that the shortest decimal form has no more.
double ToMicroseconds(double seconds) {
  if (!std::isfinite(seconds) || seconds <= 0) throw FormatError("an entry has no positive time");
  const double microseconds = std::clamp(seconds * 1e6, 1e-3, 1e12);
  const double decimals = 3 - std::floor(std::log10(microseconds));
  const double scale = std::pow(10.0, std::abs(decimals));
  return decimals >= 0 ? std::round(microseconds * scale) / scale
                       : std::round(microseconds / scale) * scale;
}

Json ToJson(const autogemm::Variant& variant) {
  Json parameters = Json::object();
  const autogemm::ParameterSpace& space = variant.family->Space();
  for (std::size_t index = 0; index < space.size(); ++index) {
    parameters[std::string(space[index].name)] = variant.config.at(index);
  }
  return {{"family", variant.family->Name()}, {"parameters", parameters}};
}

Json ToJson(const EntryKey& key) {
  Json entry = {{"type", autogemm::NameOf(key.type)},
                {"transposes", TransposesOf(key)},
                {"m", key.shape.m},
                {"n", key.shape.n},
                {"k", key.shape.k}};
  if (key.mode != MathMode::kFp32) entry["mode"] = autogemm::NameOf(key.mode);
  if (key.shape.batch > 1) entry["batch"] = key.shape.batch;
  return entry;
}

// What `read` makes of a part of a file; empty if this version does not understand it.
template <typename Read>
auto Understood(const Read& read, const Json& part) -> std::optional<decltype(read(part))> {
  try {
    return read(part);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

// Edits one device of a document, which is whole again after Finish().
class DeviceEditor {
 public:
  explicit DeviceEditor(Json& device) : device_(device), table_(device.at("variants")) {
    for (const auto& variant : device.at("variants").items()) {
      if (const auto known = Understood(ReadVariant, variant.value())) {
        names_.emplace(ToString(*known), variant.key());
      }
    }
    for (Json& entry : device.at("entries")) {
      if (const std::optional<Entry> known = Read(entry)) {
        known_.emplace(known->key, std::move(entry));
      } else {
        foreign_.push_back(std::move(entry));
      }
    }
  }

  /// The time of the key's entry, if it has one.
  std::optional<double> Microseconds(const EntryKey& key) const {
    const auto found = known_.lower_bound(key);
    if (found == known_.end() || found->first != key) return std::nullopt;
    return found->second.at("microseconds").get<double>();
  }

  void Store(const Entry& entry) {
    Json written = ToJson(entry.key);
    const EntryKey key = ReadKey(written);
    if (const auto old = known_.lower_bound(key); old != known_.end() && old->first == key) {
      written.insert(old->second.begin(), old->second.end());  // Keeps its unknown fields.
    }
    written["variant"] = NameOf(entry.variant);
    written["microseconds"] = ToMicroseconds(entry.seconds);
    Remove(key);
    known_.emplace(key, std::move(written));
  }

  void Remove(const EntryKey& key) {
    const auto [first, last] = known_.equal_range(key);
    for (auto old = first; old != last; ++old) {
      released_.insert(old->second.at("variant").get<std::string>());
    }
    known_.erase(first, last);
  }

  void Finish() {
    Json entries = Json::array();
    for (auto& [key, entry] : known_) entries.push_back(std::move(entry));
    for (Json& entry : foreign_) entries.push_back(std::move(entry));
    for (const Json& entry : entries) {
      const auto name = entry.find("variant");
      if (name != entry.end() && name->is_string()) released_.erase(name->get<std::string>());
    }
    for (const std::string& unused : released_) device_.at("variants").erase(unused);
    device_["entries"] = std::move(entries);
  }

 private:
  std::optional<Entry> Read(const Json& entry) const {
    return Understood([this](const Json& part) { return table_.ReadEntry(part); }, entry);
  }

  // Names come from the parameters, so that a variant keeps its name from one file to the next.
  const std::string& NameOf(const autogemm::Variant& variant) {
    const std::string text = ToString(variant);
    const auto [found, is_new] = names_.try_emplace(text);
    std::string& name = found->second;
    if (!is_new) return name;
    Json& variants = device_.at("variants");
    for (unsigned seed = 0; name.empty() || variants.contains(name); ++seed) {
      name = std::string(variant.family->Name()) + "-" +
             std::to_string(10000 + XXH32(text.data(), text.size(), seed) % 90000);
    }
    variants[name] = ToJson(variant);
    return name;
  }

  Json& device_;
  VariantTable table_;                        // As the file had it.
  std::map<std::string, std::string> names_;  // By a variant's text.
  std::multimap<EntryKey, Json> known_;
  std::vector<Json> foreign_;       // Entries that this version cannot use, kept as they are.
  std::set<std::string> released_;  // Variants that may have lost their last entry.
};

bool IsDevice(const Json& candidate, const Device& device) {
  const std::optional<Device> identity = Understood(ReadDevice, candidate);
  return identity && IsSameDevice(identity->name, AsStored(device.name));
}

void Describe(const Device& device, Json& target) {
  target["name"] = AsStored(device.name);
  if (!device.architecture.empty()) target["architecture"] = AsStored(device.architecture);
  if (!device.platform.empty()) target["platform"] = AsStored(device.platform);
  if (!device.driver.empty()) target["driver"] = AsStored(device.driver);
}

Json& FindOrAddDevice(Json& devices, const Device& device) {
  for (Json& candidate : devices) {
    if (IsDevice(candidate, device)) return candidate;
  }
  devices.push_back({{"variants", Json::object()}, {"entries", Json::array()}});
  Describe(device, devices.back());
  return devices.back();
}

void EditDevices(const std::string& path, const std::function<void(Json& devices)>& edit) {
  try {
    const std::string target = platform::FollowLinks(path);
    platform::CreateFolders(platform::ParentFolder(target));
    platform::RequireReplaceable(target);
    const platform::FileLock lock(target + ".lock");
    const std::string old_text = platform::ReadFile(target, kMaxFileBytes).value_or("");
    Json document = ParseDocument(old_text);
    edit(document.at("devices"));
    const std::string text = FormatDocument(document);
    // Also refuses to write what could not be read back, such as a file past the size limit.
    if (const Contents result = ParseDatabase(text); !result.readable) {
      throw FormatError(result.problems.front());
    }
    platform::WriteFileAtomically(target, text);
  } catch (const std::exception& cause) {
    throw std::runtime_error("the database " + path + " was left as it is: " + cause.what());
  }
}

}  // namespace

void RequireWritable(const std::string& path) {
  EditDevices(path, [](Json& /*devices*/) {});
}

void StoreEntries(const std::string& path, const Device& device, std::span<const Entry> entries) {
  EditDevices(path, [&](Json& devices) {
    Json& target = FindOrAddDevice(devices, device);
    Describe(device, target);
    DeviceEditor editor(target);
    for (const Entry& entry : entries) editor.Store(entry);
    editor.Finish();
  });
}

void RemoveEntries(const std::string& path, const Device& device, std::span<const EntryKey> keys) {
  EditDevices(path, [&](Json& devices) {
    for (Json& candidate : devices) {
      if (!IsDevice(candidate, device)) continue;
      DeviceEditor editor(candidate);
      for (const EntryKey& key : keys) editor.Remove(key);
      editor.Finish();
    }
  });
}

MergeCounts MergeEntries(const std::string& path, std::span<const DeviceEntries> devices) {
  MergeCounts counts;
  EditDevices(path, [&](Json& targets) {
    for (const DeviceEntries& source : devices) {
      DeviceEditor editor(FindOrAddDevice(targets, source.device));
      for (const Entry& entry : source.entries) {
        const std::optional<double> old = editor.Microseconds(entry.key);
        if (old && *old <= ToMicroseconds(entry.seconds)) {
          ++counts.kept;
          continue;
        }
        ++(old ? counts.replaced : counts.added);
        editor.Store(entry);
      }
      editor.Finish();
    }
  });
  return counts;
}

}  // namespace clgemm::database
