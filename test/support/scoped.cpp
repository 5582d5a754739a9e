#include "test/support/scoped.hpp"

#include <atomic>
#include <utility>

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::test {

ScopedEnv::ScopedEnv(std::string name, const std::optional<std::string>& value)
    : name_(std::move(name)), previous_(platform::GetEnv(name_)) {
  platform::SetEnv(name_, value);
}

ScopedEnv::~ScopedEnv() { platform::SetEnv(name_, previous_); }

ScopedFolder::ScopedFolder() {
  static std::atomic<int> count = 0;
  const std::string name =
      "clgemm t\xc3\xa9st " + std::to_string(platform::ProcessId()) + "-" + std::to_string(count++);
  path_ = platform::JoinPath(platform::TemporaryFolder(), name);
  platform::Remove(path_);
  platform::CreateFolders(path_, platform::Access::kOwnerOnly);
}

ScopedFolder::~ScopedFolder() { platform::Remove(path_); }

std::string ScopedFolder::Path(std::string_view name) const {
  return platform::JoinPath(path_, name);
}

}  // namespace clgemm::test
