// What the portable half of this layer needs from posix.cpp or windows.cpp.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "library/platform/files.hpp"

namespace clgemm::platform {

/// An open file that child processes do not inherit.
class NativeFile {
 public:
  enum class Mode { kRead, kCreateNew, kAppend, kLock };

  NativeFile(std::string path, Mode mode, Access access = Access::kDefault);
  ~NativeFile();
  NativeFile(const NativeFile&) = delete;
  NativeFile& operator=(const NativeFile&) = delete;

  /// 0 at the end.
  std::size_t Read(std::span<char> buffer);
  void Write(std::string_view text);
  /// Returns once the disk has what was written.
  void Flush();
  /// The lock lasts until the file is closed.
  bool TryLock();

 private:
  std::string path_;
  std::intptr_t handle_ = -1;
};

/// In one step, whether or not `to` exists.
void RenameOver(const std::string& from, const std::string& to);

/// The parent must exist; the folder may.
void CreateOneFolder(const std::string& path, Access access);

[[noreturn]] inline void Fail(std::error_code error, std::string_view verb,
                              const std::string& path) {
  throw std::system_error(error, "cannot " + std::string(verb) + " " + path);
}

}  // namespace clgemm::platform
