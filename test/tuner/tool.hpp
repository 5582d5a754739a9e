// Runs clblas-tune as a user does.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "library/platform/child_process.hpp"
#include "test/support/scoped.hpp"

namespace clgemm::test {

struct ToolRun {
  int code = -1;
  std::string output;  ///< With standard error.
};

/// Of a program that lies beside this one.
std::string ProgramPath(const std::string& file);

/// Reads a child's output to its end.
ToolRun Finish(platform::ChildProcess& child);

/// A folder with a database of its own, and no shipped entries.
class ToolTest : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  std::unique_ptr<platform::ChildProcess> Start(Words arguments) const;
  ToolRun Run(const Words& arguments) const { return Finish(*Start(arguments)); }

  /// Tunes with as small a budget as gives an entry: a slow or busy machine needs more.
  ToolRun Tune(const Words& arguments) const;

  /// Returns the file's path.
  std::string Write(const std::string& name, const std::string& contents) const;
  std::string Contents(const std::string& path) const;

  std::string program_ = ProgramPath(TUNE_FILE);
  ScopedFolder folder_;
  std::string database_ = folder_.Path("new folder/tuning.json");
  ScopedEnv database_variable_{"CLGEMM_DATABASE", database_};
  ScopedEnv shipped_variable_{"CLGEMM_SHIPPED_DATABASE", "0"};
};

}  // namespace clgemm::test
