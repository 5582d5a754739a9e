#include "test/tuner/tool.hpp"

#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm::test {
namespace {

constexpr std::chrono::seconds kPatience{300};

}  // namespace

std::string ProgramPath(const std::string& file) {
  return platform::JoinPath(platform::ParentFolder(platform::ExecutablePath()), file);
}

ToolRun Finish(platform::ChildProcess& child) {
  ToolRun run;
  std::string line;
  while (child.ReadLine(line, kPatience) == platform::ChildProcess::ReadStatus::kLine) {
    run.output += line + "\n";
  }
  run.code = child.Wait(kPatience).value_or(-1);
  return run;
}

std::unique_ptr<platform::ChildProcess> ToolTest::Start(Words arguments) const {
  arguments.insert(arguments.begin(), program_);
  return std::make_unique<platform::ChildProcess>(
      arguments,
      platform::ChildOptions{.errors = platform::ChildOptions::Errors::kMergeWithOutput});
}

ToolRun ToolTest::Tune(const Words& arguments) const {
  ToolRun run;
  for (const char* budget : {"2", "6", "20", "90"}) {
    Words words = arguments;
    words.insert(words.end(), {"--budget", budget});
    run = Run(words);
    if (run.code != 1) break;
  }
  return run;
}

std::string ToolTest::Write(const std::string& name, const std::string& contents) const {
  platform::WriteFileAtomically(folder_.Path(name), contents);
  return folder_.Path(name);
}

std::string ToolTest::Contents(const std::string& path) const {
  return platform::ReadFile(path, std::int64_t{1} << 30).value_or("");
}

}  // namespace clgemm::test
