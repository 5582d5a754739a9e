// Files and folders by UTF-8 path. Failures throw std::system_error, whose text names the path.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clgemm::platform {

class NativeFile;

/// Who may read a new file or folder. kDefault also keeps the permissions of a replaced file.
enum class Access { kDefault, kOwnerOnly };

std::string JoinPath(std::string_view folder, std::string_view name);

/// "." for a bare name.
std::string ParentFolder(const std::string& path);

std::string TemporaryFolder();

bool Exists(const std::string& path);

/// Where a symbolic link leads, even if nothing is there yet; any other path as it is.
std::string FollowLinks(const std::string& path);

/// Whether both paths lead to one file, however they are spelt, even if it is not there yet.
bool IsSameFile(const std::string& first, const std::string& second);

/// Empty if there is no such file. One larger than `max_bytes` throws std::errc::file_too_large.
std::optional<std::string> ReadFile(const std::string& path, std::int64_t max_bytes);

/// Readers see the old contents or the new, even if this process is killed. The folder must exist.
/// A symbolic link is followed, not replaced.
void WriteFileAtomically(const std::string& path, std::string_view contents,
                         Access access = Access::kDefault);

/// Throws if something other than a regular file is there, or one that is marked read-only.
void RequireReplaceable(const std::string& path);

/// A killed WriteFileAtomically leaves a file whose name ends in this.
inline constexpr std::string_view kUnfinishedSuffix = ".tmp";

/// Creates the file if need be. One write, so that processes do not mix their lines.
void AppendToFile(const std::string& path, std::string_view text);

/// Creates the missing parents too.
void CreateFolders(const std::string& path, Access access = Access::kDefault);

/// Removes a file, or a folder with all that it holds. False if something stays; never throws.
bool Remove(const std::string& path);

struct FileInfo {
  std::string name;
  std::int64_t bytes = 0;
  std::chrono::seconds age{};  ///< Since it was last written or touched.
};

/// The regular files directly in `folder`; none if it cannot be read.
std::vector<FileInfo> ListFiles(const std::string& folder);

/// Sets a file's age, if it may.
void Touch(const std::string& path, std::chrono::seconds age = {});

/// Why other users could plant files in `folder`; empty if they cannot.
std::optional<std::string> WhyNotPrivate(const std::string& folder);

/// Excludes other holders of the same path, in any process or thread, until it is destroyed or its
/// process dies. The file is created if need be, and stays.
class FileLock {
 public:
  /// Throws std::errc::timed_out after `patience`.
  explicit FileLock(const std::string& path,
                    std::chrono::milliseconds patience = std::chrono::seconds(60));
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

 private:
  std::unique_ptr<NativeFile> file_;
};

}  // namespace clgemm::platform
