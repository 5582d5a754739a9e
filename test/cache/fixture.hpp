// A cache in a folder of its own.
#pragma once

#include <gtest/gtest.h>

#include "library/cache/disk_cache.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::cache {

inline Key KeyFor(std::string_view source) { return MakeKey(source, "", {}); }

class Cache : public testing::Test {
 protected:
  std::string ProgramFile(const Key& key) const {
    return platform::JoinPath(path_, key.digest + ".program");
  }

  const test::ScopedFolder folder_;
  const std::string path_ = folder_.Path("kernel cache");
  const DiskCache cache_{path_, kDefaultLimitBytes};
  const Key key_ = KeyFor("kernel");
  const Program program_{std::string("bin\0ary\n3:", 10), Verdict::kRight, "tiled größe=1"};
};

}  // namespace clgemm::cache
