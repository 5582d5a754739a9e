// The main of every test program. Unless the environment says otherwise, it keeps the kernel cache
// and the tuning database inside the build tree, and turns strict mode on so that a broken kernel
// cannot hide behind the ladder.
#include <gtest/gtest.h>

#include <string>

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace {

namespace platform = clgemm::platform;

void SetIfUnset(const std::string& name, const std::string& value) {
  if (!platform::GetEnv(name)) platform::SetEnv(name, value);
}

void IsolateFromUser() {
  const std::string build_tree =
      platform::ParentFolder(platform::ParentFolder(platform::ExecutablePath()));
  const std::string state = platform::JoinPath(build_tree, "test-state");
  SetIfUnset("CLGEMM_CACHE_DIR", platform::JoinPath(state, "cache"));
  SetIfUnset("CLGEMM_DATABASE", platform::JoinPath(state, "tuning.json"));
  SetIfUnset("CLGEMM_STRICT", "1");
}

}  // namespace

int main(int argc, char** argv) {
  IsolateFromUser();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
