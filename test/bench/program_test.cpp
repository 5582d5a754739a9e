// clblas-bench as its users run it.
#include <gtest/gtest.h>

#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "test/support/scoped.hpp"

namespace clgemm::bench {
namespace {

struct Ran {
  int exit_code = -1;
  std::string output;

  bool Says(const std::string& part) const { return output.find(part) != std::string::npos; }
};

Ran RunBench(std::vector<std::string> arguments) {
  const std::string self = platform::ExecutablePath();
  const std::string program = self.ends_with(".exe") ? "clblas-bench.exe" : "clblas-bench";
  arguments.insert(arguments.begin(), platform::JoinPath(platform::ParentFolder(self), program));
  platform::ChildProcess child(arguments,
                               {.errors = platform::ChildOptions::Errors::kMergeWithOutput});
  constexpr std::chrono::minutes kPatience(5);
  Ran ran;
  for (std::string line;
       child.ReadLine(line, kPatience) == platform::ChildProcess::ReadStatus::kLine;) {
    ran.output += line + "\n";
  }
  ran.exit_code = child.Wait(kPatience).value_or(-1);
  return ran;
}

TEST(Program, SkipsARefusedVariantAndKeepsTheResultsOfOtherShapes) {
  const test::ScopedFolder folder;
  const std::string variants = folder.Path("variants.txt");
  const std::string json = folder.Path("new folder/out.json");
  platform::WriteFileAtomically(variants, "# mine\r\nreference\r\n\r\nnone such\r\n");
  const Ran ran = RunBench({"9000000x9000000x8", "launch", "--peers", "none", "--seconds", "0.001",
                            "--variant-file", variants, "--json", json});
  EXPECT_EQ(ran.exit_code, 1) << ran.output;
  for (const char* part : {"larger than any buffer", "#1: reference\n", "#2 has no time",
                           "launch, float: mean against empty kernel"}) {
    EXPECT_TRUE(ran.Says(part)) << part << " in\n" << ran.output;
  }
  EXPECT_FALSE(ran.Says("#1 has no time")) << ran.output;
  EXPECT_NE(platform::ReadFile(json, 1 << 20).value_or("").find("\"tflops\""), std::string::npos);
}

TEST(Program, PlaysARecordInFreshProcessesAndEndsOnesThatTakeTooLong) {
  const test::ScopedFolder folder;
  const std::string record = folder.Path("my record.txt");
  platform::WriteFileAtomically(record, "m n k count\n64 64 64 3\n64 64 128 2\n");
  std::vector<std::string> arguments = {"--play",    record, "--peers",        "none",
                                        "--seconds", "0.01", "--keep-running", "0.01"};
  const Ran ran = RunBench(arguments);
  EXPECT_EQ(ran.exit_code, 0) << ran.output;
  for (const char* part : {"steady state  clgemm ", "empty caches  clgemm ",
                           "filled caches  clgemm ", "settled after"}) {
    EXPECT_TRUE(ran.Says(part)) << part << " in\n" << ran.output;
  }
  arguments.insert(arguments.end(), {"--only", "empty caches", "--timeout", "0.001"});
  const Ran stopped = RunBench(arguments);
  EXPECT_EQ(stopped.exit_code, 1);
  EXPECT_TRUE(stopped.Says("ran past --timeout")) << stopped.output;
}

TEST(Program, PlaysEveryKindOfCallThatARecordHolds) {
  const test::ScopedFolder folder;
  const std::string record = folder.Path("record.txt");
  platform::WriteFileAtomically(
      record,
      "24 16 8 half count=2 beta=1 bias=row\n"
      "40 8 16 half addend=yes row_scales=yes bias=row float_bias=yes\n"
      "8 48 8 half batch=3 column_scales=yes bias=column bias_per_item=yes\n"
      "8 16 8 half batch=4 grouping=rows count=2\n"
      "16 8 24 half batch=3 grouping=columns\n"
      "8 8 8 half batch=5 grouping=listed addend=yes ldc=16\n"
      "64 64 8 half batch=9 bias_per_item=yes\n");
  const Ran ran =
      RunBench({"--play", record, "--only", "steady", "--peers", "none", "--seconds", "0.001"});
  EXPECT_EQ(ran.exit_code, 0) << ran.output;
  EXPECT_TRUE(ran.Says("steady state  clgemm ")) << ran.output;
}

TEST(Program, KeepsItsResultsOutOfItsShapeFile) {
  const test::ScopedFolder folder;
  const std::string shapes = folder.Path("shapes.txt");
  platform::WriteFileAtomically(shapes, "8 8 8");
  const Ran ran = RunBench({shapes, "--json", folder.Path("./shapes.txt")});
  EXPECT_EQ(ran.exit_code, 2);
  EXPECT_TRUE(ran.Says("needs a file of its own")) << ran.output;
  EXPECT_EQ(platform::ReadFile(shapes, 1 << 20), "8 8 8");
}

TEST(Program, NamesWhatIsWrongWithItsArguments) {
  for (const std::vector<std::string>& arguments : std::vector<std::vector<std::string>>{
           {"gpus"}, {"--types", "quad"}, {"--peers", "mkl"}, {"--variant-file", "absent.txt"}}) {
    const Ran ran = RunBench(arguments);
    EXPECT_EQ(ran.exit_code, 2) << ran.output;
    EXPECT_TRUE(ran.Says(arguments.back())) << ran.output;
  }
  EXPECT_EQ(RunBench({"--device", "an abacus"}).exit_code, 3);
}

}  // namespace
}  // namespace clgemm::bench
