// Program binaries, proof verdicts and refused builds, kept between processes.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "autogemm/model/device_traits.hpp"

namespace clgemm::cache {

/// 32 hexadecimal digits.
struct Key {
  std::string digest;

  bool operator==(const Key&) const = default;
};

/// Changes with the source, the options, the device, its platform and its driver.
Key MakeKey(std::string_view source, std::string_view options,
            const autogemm::DeviceTraits& device);

/// Changes with the device, its platform and its driver.
inline Key DeviceKey(const autogemm::DeviceTraits& device) { return MakeKey("", "", device); }

/// Names several programs together, for a verdict on a whole plan.
Key CombineKeys(std::span<const Key> keys);

enum class Verdict { kUnproved, kRight, kWrong };

struct Program {
  std::string binary{};  ///< May be empty, for a record that only holds a verdict.
  Verdict verdict = Verdict::kUnproved;
  std::string label{};  ///< For people who list the cache.

  bool operator==(const Program&) const = default;
};

struct RefusedBuild {
  int code = 0;  ///< OpenCL's.
  std::string log{};
  std::string label{};

  bool operator==(const RefusedBuild&) const = default;
};

/// A full disk can make a compiler fail too, so a refusal is not believed for ever.
inline constexpr std::chrono::hours kRefusalLifetime{24};

inline constexpr std::int64_t kDefaultLimitBytes = std::int64_t{512} << 20;

/// One file of the cache.
struct Item {
  enum class Kind { kProgram, kRefusedBuild, kSource, kUnfinishedBuild, kDamaged };

  Kind kind = Kind::kDamaged;
  std::string path{};
  std::int64_t bytes = 0;
  std::chrono::seconds age{};  ///< Since its last use.
  std::string label{};
  Verdict verdict = Verdict::kUnproved;
};

/// Nothing that happens to the disk makes a method throw: what is damaged or cannot be read is a
/// miss, and what cannot be written is dropped. Any number of threads and processes may share it.
class DiskCache {
 public:
  /// Creates the folder, for its owner alone. The cache is off if that fails, if others can write
  /// to the folder, or if the limit is 0.
  DiskCache(std::string folder, std::int64_t limit_bytes);

  /// CLGEMM_CACHE_DIR and CLGEMM_CACHE_LIMIT, else clgemm/ in the user's cache folder.
  static DiskCache FromEnvironment();

  const std::string& Folder() const { return folder_; }
  std::int64_t LimitBytes() const { return limit_bytes_; }
  bool Enabled() const { return enabled_; }
  /// For the log: why the cache is off, or which setting was ignored. Empty if all is well.
  const std::string& Notice() const { return notice_; }

  /// Only a record whose length and checksum are right: some drivers crash on a damaged binary.
  std::optional<Program> Load(const Key& key) const;
  /// Drops the least recently used files to keep to the limit. False if it was not stored.
  bool Store(const Key& key, const Program& program) const;
  /// Keeps the key's binary, if it has one.
  bool StoreVerdict(const Key& key, Verdict verdict) const;

  /// Empty once kRefusalLifetime has passed.
  std::optional<RefusedBuild> LoadRefusal(const Key& key) const;
  bool StoreRefusal(
      const Key& key, const RefusedBuild& refusal,
      std::chrono::system_clock::time_point when = std::chrono::system_clock::now()) const;

  /// Drops the key's program, verdict and refusal.
  void Forget(const Key& key) const;

  /// Notes, for as long as the result lives, that this process is building `key`. A process that
  /// crashes or is killed meanwhile leaves the note behind.
  std::shared_ptr<void> NoteBuild(const autogemm::DeviceTraits& device, const Key& key,
                                  const std::string& label) const;
  /// The notes that were left behind for a device within kRefusalLifetime.
  struct AbandonedBuilds {
    int count = 0;
    bool include_key = false;
    std::string label{};  ///< Of one of them.
  };
  AbandonedBuilds FindAbandonedBuilds(const autogemm::DeviceTraits& device, const Key& key) const;
  void ForgetAbandonedBuild(const autogemm::DeviceTraits& device, const Key& key) const;

  /// Saves a refused source for its user to read, and returns its path; empty if it could not.
  std::string SaveSource(const Key& key, std::string_view source) const;

  /// The most recently used first.
  std::vector<Item> List() const;
  /// Removes the cache's own files, and no others. Returns how many.
  int Clear() const;

 private:
  bool Usable() const;
  std::string PathOf(std::string_view name) const;
  /// The record's fields; none if it is missing or damaged.
  std::vector<std::string> Read(const std::string& name) const;
  bool Write(const std::string& name, std::string_view contents) const;
  void MakeRoom(std::int64_t bytes) const;

  std::string folder_;
  std::int64_t limit_bytes_;
  bool enabled_ = false;
  std::string notice_;
};

}  // namespace clgemm::cache
