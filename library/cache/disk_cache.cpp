// The cache is one flat folder of files named DIGEST.program, DIGEST.refused and DIGEST.cl. There
// is no index: each file stands alone, and is replaced in one step. During a build there is also
// DIGEST.building, whose process holds DIGEST.lock.
#include "library/cache/disk_cache.hpp"

#include <algorithm>
#include <array>
#include <system_error>

#include "library/cache/record.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::cache {
namespace {

constexpr std::string_view kProgramSuffix = ".program";
constexpr std::string_view kRefusalSuffix = ".refused";
constexpr std::string_view kSourceSuffix = ".cl";
constexpr std::string_view kBuildingSuffix = ".building";
constexpr std::string_view kLockSuffix = ".lock";

// In the order of Verdict.
constexpr std::array<std::string_view, 3> kVerdictNames = {"unproved", "right", "wrong"};

constexpr std::int64_t kMaxRecordBytes = std::int64_t{256} << 20;

// An unfinished file this old was left by a process that was killed.
constexpr std::chrono::minutes kAbandonedAfter{10};

std::string NameOf(const Key& key, std::string_view suffix) {
  return key.digest + std::string(suffix);
}

// The user may have pointed the cache at a folder that holds other things.
bool IsOurs(std::string_view name) {
  if (name.find_first_not_of("0123456789abcdef") != kDigestLength) return false;
  name.remove_prefix(kDigestLength);
  if (name.ends_with(platform::kUnfinishedSuffix)) name = name.substr(0, name.find('.', 1));
  return name == kProgramSuffix || name == kRefusalSuffix || name == kSourceSuffix ||
         name == kBuildingSuffix || name == kLockSuffix;
}

// Its first half is the same for every build on the device.
Key KeyOfNote(const autogemm::DeviceTraits& device, const Key& key) {
  return {DeviceKey(device).digest.substr(0, kDigestLength / 2) +
          key.digest.substr(0, kDigestLength / 2)};
}

// The most recently used first.
std::vector<platform::FileInfo> OurFiles(const std::string& folder) {
  std::vector<platform::FileInfo> files = platform::ListFiles(folder);
  std::erase_if(files, [](const platform::FileInfo& file) { return !IsOurs(file.name); });
  std::ranges::sort(files, {}, &platform::FileInfo::age);
  return files;
}

std::optional<Program> ToProgram(std::vector<std::string> fields) {
  if (fields.size() != 3) return std::nullopt;
  const auto verdict = std::ranges::find(kVerdictNames, fields[1]) - kVerdictNames.begin();
  if (verdict == std::ssize(kVerdictNames)) return std::nullopt;
  return Program{.binary = std::move(fields[2]),
                 .verdict = static_cast<Verdict>(verdict),
                 .label = std::move(fields[0])};
}

long long SecondsSinceEpoch(std::chrono::system_clock::time_point time) {
  return std::chrono::duration_cast<std::chrono::seconds>(time.time_since_epoch()).count();
}

// A time far ahead means that the clock was wrong, and must not make a refusal last for years.
bool IsRecent(long long seconds_since_epoch) {
  const auto now = std::chrono::system_clock::now();
  return seconds_since_epoch > SecondsSinceEpoch(now - kRefusalLifetime) &&
         seconds_since_epoch < SecondsSinceEpoch(now + std::chrono::minutes(5));
}

}  // namespace

Key MakeKey(std::string_view source, std::string_view options,
            const autogemm::DeviceTraits& device) {
  // Another release may edit the same source's binary differently.
  return {DigestOf({CLGEMM_CACHE_RELEASE, source, options, device.name, device.vendor,
                    device.architecture, device.platform, device.driver_version})};
}

Key CombineKeys(std::span<const Key> keys) {
  std::string digests;
  for (const Key& key : keys) digests += key.digest;
  return {DigestOf({digests})};
}

DiskCache::DiskCache(std::string folder, std::int64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {
  const std::string off = "the disk cache is off: ";
  if (limit_bytes_ <= 0) {
    notice_ = off + "its limit is 0";
    return;
  }
  if (folder_.empty()) {
    notice_ = off + "there is no home folder; set CLGEMM_CACHE_DIR";
    return;
  }
  try {
    platform::CreateFolders(folder_, platform::Access::kOwnerOnly);
    const std::optional<std::string> risk = platform::WhyNotPrivate(folder_);
    if (risk) notice_ = off + folder_ + " is not private: " + *risk;
    enabled_ = !risk;
  } catch (const std::system_error& failure) {
    notice_ = off + failure.what();
  }
}

DiskCache DiskCache::FromEnvironment() {
  std::optional<std::string> folder = platform::GetEnv("CLGEMM_CACHE_DIR");
  if (const auto base = platform::UserCacheFolder(); base && !folder) {
    folder = platform::JoinPath(*base, "clgemm");
  }
  const std::optional<std::string> setting = platform::GetEnv("CLGEMM_CACHE_LIMIT");
  const std::optional<std::int64_t> limit = platform::ParseByteCount(setting.value_or(""));
  DiskCache cache(folder.value_or(""), limit.value_or(kDefaultLimitBytes));
  if (setting && !limit && cache.enabled_) {
    cache.notice_ = "CLGEMM_CACHE_LIMIT=" + *setting + " is ignored: it is not a size like 512M";
  }
  return cache;
}

std::optional<Program> DiskCache::Load(const Key& key) const {
  const std::string name = NameOf(key, kProgramSuffix);
  std::optional<Program> program = ToProgram(Read(name));
  if (program) platform::Touch(PathOf(name));
  return program;
}

bool DiskCache::Store(const Key& key, const Program& program) const {
  const std::string name = NameOf(key, kProgramSuffix);
  const std::string_view verdict = kVerdictNames.at(static_cast<std::size_t>(program.verdict));
  return Write(name, EncodeRecord(name, {program.label, verdict, program.binary}));
}

bool DiskCache::StoreVerdict(const Key& key, Verdict verdict) const {
  Program program = Load(key).value_or(Program{});
  program.verdict = verdict;
  return Store(key, program);
}

std::optional<RefusedBuild> DiskCache::LoadRefusal(const Key& key) const {
  std::vector<std::string> fields = Read(NameOf(key, kRefusalSuffix));
  if (fields.size() != 4) return std::nullopt;
  const std::optional<long long> when = ParseNumber(fields[1]);
  const std::optional<long long> code = ParseNumber(fields[2]);
  if (!when || !code || !IsRecent(*when)) return std::nullopt;
  return RefusedBuild{
      .code = static_cast<int>(*code), .log = std::move(fields[3]), .label = std::move(fields[0])};
}

bool DiskCache::StoreRefusal(const Key& key, const RefusedBuild& refusal,
                             std::chrono::system_clock::time_point when) const {
  const std::string name = NameOf(key, kRefusalSuffix);
  return Write(name, EncodeRecord(name, {refusal.label, std::to_string(SecondsSinceEpoch(when)),
                                         std::to_string(refusal.code), refusal.log}));
}

void DiskCache::Forget(const Key& key) const {
  if (!Usable()) return;
  platform::Remove(PathOf(NameOf(key, kProgramSuffix)));
  platform::Remove(PathOf(NameOf(key, kRefusalSuffix)));
}

std::shared_ptr<void> DiskCache::NoteBuild(const autogemm::DeviceTraits& device, const Key& key,
                                           const std::string& label) const {
  if (!Usable()) return nullptr;
  const Key note = KeyOfNote(device, key);
  try {
    const auto finish = [this, device, key](const platform::FileLock* lock) {
      ForgetAbandonedBuild(device, key);
      delete lock;
    };
    const std::shared_ptr<platform::FileLock> lock(
        new platform::FileLock(PathOf(NameOf(note, kLockSuffix)), {}), finish);
    const std::string name = NameOf(note, kBuildingSuffix);
    Write(name, EncodeRecord(name, {label}));
    return lock;
  } catch (const std::system_error&) {
    return nullptr;  // Another process is building the same, and has its note.
  }
}

DiskCache::AbandonedBuilds DiskCache::FindAbandonedBuilds(const autogemm::DeviceTraits& device,
                                                          const Key& key) const {
  // Another process that is only looking holds a lock for less time than this.
  constexpr std::chrono::milliseconds kPatience{20};
  AbandonedBuilds found;
  if (!Usable()) return found;
  const std::string prefix = KeyOfNote(device, {}).digest;
  for (const platform::FileInfo& file : OurFiles(folder_)) {
    if (!file.name.starts_with(prefix) || !file.name.ends_with(kBuildingSuffix) ||
        file.age > kRefusalLifetime) {
      continue;
    }
    try {
      const platform::FileLock lock(
          PathOf(NameOf({file.name.substr(0, kDigestLength)}, kLockSuffix)), kPatience);
      if (const auto fields = Read(file.name); !fields.empty()) {
        ++found.count;
        found.include_key |= file.name.starts_with(KeyOfNote(device, key).digest);
        found.label = fields.front();
      }
    } catch (const std::system_error&) {
      continue;  // Its process is alive.
    }
  }
  return found;
}

void DiskCache::ForgetAbandonedBuild(const autogemm::DeviceTraits& device, const Key& key) const {
  if (!Usable()) return;
  for (const std::string_view suffix : {kBuildingSuffix, kLockSuffix}) {
    platform::Remove(PathOf(NameOf(KeyOfNote(device, key), suffix)));
  }
}

std::string DiskCache::SaveSource(const Key& key, std::string_view source) const {
  const std::string name = NameOf(key, kSourceSuffix);
  return Write(name, source) ? PathOf(name) : "";
}

std::vector<Item> DiskCache::List() const {
  std::vector<Item> items;
  for (const platform::FileInfo& file : OurFiles(folder_)) {
    if (file.name.ends_with(kLockSuffix)) continue;
    Item item{.path = PathOf(file.name), .bytes = file.bytes, .age = file.age};
    if (file.name.ends_with(kSourceSuffix)) {
      item.kind = Item::Kind::kSource;
    } else if (std::vector<std::string> fields = Read(file.name); !fields.empty()) {
      item.label = fields.front();
      if (file.name.ends_with(kRefusalSuffix)) {
        item.kind = Item::Kind::kRefusedBuild;
      } else if (file.name.ends_with(kBuildingSuffix)) {
        item.kind = Item::Kind::kUnfinishedBuild;
      } else if (const std::optional<Program> program = ToProgram(std::move(fields))) {
        item.kind = Item::Kind::kProgram;
        item.verdict = program->verdict;
      }
    }
    items.push_back(std::move(item));
  }
  return items;
}

int DiskCache::Clear() const {
  int removed = 0;
  for (const platform::FileInfo& file : OurFiles(folder_)) {
    if (platform::Remove(PathOf(file.name))) ++removed;
  }
  return removed;
}

// Asked at each use, since the folder may have been swapped for somebody else's.
bool DiskCache::Usable() const { return enabled_ && !platform::WhyNotPrivate(folder_); }

std::string DiskCache::PathOf(std::string_view name) const {
  return platform::JoinPath(folder_, name);
}

std::vector<std::string> DiskCache::Read(const std::string& name) const {
  if (!Usable()) return {};
  try {
    const std::string bytes = platform::ReadFile(PathOf(name), kMaxRecordBytes).value_or("");
    if (const auto fields = DecodeRecord(name, bytes)) return {fields->begin(), fields->end()};
    return {};
  } catch (const std::system_error&) {
    return {};
  }
}

bool DiskCache::Write(const std::string& name, std::string_view contents) const {
  if (!enabled_ || std::ssize(contents) > std::min(limit_bytes_, kMaxRecordBytes)) return false;
  try {
    platform::CreateFolders(folder_, platform::Access::kOwnerOnly);  // Caches get deleted.
    if (!Usable()) return false;
    MakeRoom(std::ssize(contents));
    platform::WriteFileAtomically(PathOf(name), contents, platform::Access::kOwnerOnly);
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void DiskCache::MakeRoom(std::int64_t bytes) const {
  for (const platform::FileInfo& file : OurFiles(folder_)) {
    const bool unfinished = file.name.ends_with(platform::kUnfinishedSuffix);
    if (!unfinished) bytes += file.bytes;
    if (unfinished ? file.age > kAbandonedAfter : bytes > limit_bytes_) {
      platform::Remove(PathOf(file.name));
    }
  }
}

}  // namespace clgemm::cache
