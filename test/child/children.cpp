#include "test/child/children.hpp"

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::test {
namespace {

std::string ChildProgram() {
  return platform::JoinPath(platform::ParentFolder(platform::ExecutablePath()), CLGEMM_CHILD_FILE);
}

}  // namespace

Child StartChild(std::vector<std::string> role, const platform::ChildOptions& options) {
  role.insert(role.begin(), ChildProgram());
  return std::make_unique<platform::ChildProcess>(role, options);
}

#ifndef _WIN32
Child StartChildOnFullDisk(std::vector<std::string> role) {
  role.insert(role.begin(),
              {"/bin/sh", "-c", R"(trap '' XFSZ; ulimit -f 4; exec "$0" "$@")", ChildProgram()});
  return std::make_unique<platform::ChildProcess>(role);
}
#endif

std::string NextLine(platform::ChildProcess& child) {
  using Status = platform::ChildProcess::ReadStatus;
  std::string line;
  const Status status = child.ReadLine(line, kPatience);
  if (status == Status::kLine) return line;
  return status == Status::kClosed ? "(closed)" : "(timed out)";
}

}  // namespace clgemm::test
