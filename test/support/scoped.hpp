// Changes to a test's surroundings that are undone when it ends.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clgemm::test {

/// Sets an environment variable, or unsets it if `value` is empty.
class ScopedEnv {
 public:
  ScopedEnv(std::string name, const std::optional<std::string>& value);
  ~ScopedEnv();
  ScopedEnv(const ScopedEnv&) = delete;
  ScopedEnv& operator=(const ScopedEnv&) = delete;

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

/// A new, empty folder that is private to the user. Its name holds a space and a letter outside
/// ASCII, so that every test of files is also a test of such paths.
class ScopedFolder {
 public:
  ScopedFolder();
  ~ScopedFolder();
  ScopedFolder(const ScopedFolder&) = delete;
  ScopedFolder& operator=(const ScopedFolder&) = delete;

  const std::string& Path() const { return path_; }
  /// Of something inside it.
  std::string Path(std::string_view name) const;

 private:
  std::string path_;
};

}  // namespace clgemm::test
