// clblas-tune's commands, on the real device.
#include <nlohmann/json.hpp>

#include "clgemm/clgemm.hpp"
#include "library/database/writer.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/tuner/shapes/shape_list.hpp"
#include "test/support/device.hpp"
#include "test/support/gemm_check.hpp"
#include "test/support/text.hpp"
#include "test/tuner/tool.hpp"

namespace clgemm::test {
namespace {

class Commands : public ToolTest {
 protected:
  nlohmann::json Json(Words arguments) const {
    arguments.emplace_back("--json");
    const ToolRun run = Run(arguments);
    EXPECT_EQ(run.code, 0) << run.output;
    return nlohmann::json::parse(run.output);
  }

  static void Store(const std::string& path, std::int64_t m, double seconds) {
    const database::Entry entry{{.shape = {m, 8, 8}}, autogemm::ParseVariant("reference"), seconds};
    database::StoreEntries(path, database::DeviceOf(SharedDevice().traits), {&entry, 1});
  }
};

TEST_F(Commands, ARecordedProgramIsTunedAndThenUsesItsEntry) {
  cl_command_queue queue = SharedDevice().queue.get();
  const testbed::Product product = DenseProduct(DataType::kFloat, 10, 500, 64);
  const std::string record = folder_.Path("calls.txt");
  {
    const ScopedEnv recording("CLGEMM_RECORD", record);
    ReleaseAll();
    for (int call = 0; call < 3; ++call) ASSERT_TRUE(GemmIsRight(queue, product));
    ReleaseAll();
  }
  ReleaseAll();
  EXPECT_FALSE(Mentions(Explain(queue, product.ToCall()).reason, database_));
  const std::string calls = Contents(record);
  EXPECT_TRUE(Mentions(calls, "10 500 64 NN float fp32 1 3"));

  const std::string report = folder_.Path("pages/report.html");
  {
    // As if the user had exported it.
    const ScopedEnv recording("CLGEMM_RECORD", record);
    const ToolRun run = Tune({"--shapes", record, "--report", report, "--gemm", "--store-kernels"});
    ASSERT_EQ(run.code, 0) << run.output;
    EXPECT_TRUE(Mentions(run.output, "Saved 1 entry"));
  }
  EXPECT_EQ(Contents(record), calls);
  EXPECT_TRUE(Mentions(Contents(report), "float fp32 NN 10x500x64"));
  for (const platform::FileInfo& file : platform::ListFiles(platform::ParentFolder(database_))) {
    EXPECT_FALSE(file.name.ends_with(".journal"));
  }

  ReleaseAll();
  const Explanation explanation = Explain(queue, product.ToCall());
  EXPECT_TRUE(Mentions(explanation.reason, "tuned for float fp32 NN 10x500x64 in " + database_));
  EXPECT_EQ(Json({"database", "show"})["entries"].at(0)["variant"], explanation.variant);
  EXPECT_TRUE(GemmIsRight(queue, product));
}

TEST_F(Commands, AKilledRunIsResumedAndKeepsWhatOthersStoredMeanwhile) {
  const std::string journal = folder_.Path("journal");
  const Words words = {"--shapes", Write("shapes.txt", "10x500x64"), "--journal", journal};
  Words endless = words;
  endless.insert(endless.end(), {"--budget", "5m"});
  const auto first = Start(endless);
  while (!Mentions(Contents(journal), R"("task":"time")")) {
    ASSERT_EQ(first->Wait(std::chrono::milliseconds(50)), std::nullopt) << Finish(*first).output;
  }
  first->Kill();

  Store(database_, 8, 1e-5);
  const ToolRun second = Tune(words);
  EXPECT_EQ(second.code, 0);
  EXPECT_TRUE(Mentions(second.output, "Resuming with"));
  EXPECT_EQ(Json({"database", "show"})["entries"].size(), 2U);
  EXPECT_TRUE(Contents(journal).ends_with("{\"finished\":true}\n"));
}

TEST_F(Commands, AnOutputThatCannotBeWrittenIsRefusedBeforeTuning) {
  const std::string damaged = Write("damaged.json", "{\"version\": 1, \"devi");
  const std::string below_a_file = damaged + "/out";
  for (const Words& words : {Words{"--database", damaged}, Words{"--database", below_a_file},
                             Words{"--report", below_a_file}, Words{"--journal", below_a_file}}) {
    const ToolRun run = Run(words);
    EXPECT_EQ(run.code, 1);
    EXPECT_TRUE(Mentions(run.output, "damaged.json"));
    EXPECT_FALSE(Mentions(run.output, "Tuning "));
  }
  EXPECT_EQ(Contents(damaged), "{\"version\": 1, \"devi");
}

TEST_F(Commands, AnOutputNeverReplacesAnotherOfTheRunsFiles) {
  Store(database_, 8, 1e-5);
  const std::string entries = Contents(database_);
  const std::string shapes = Write("shapes.txt", "8 8 8");
  const std::string absent = folder_.Path("absent");
  for (Words words : {Words{"--report", folder_.Path("new folder/./tuning.json")},
                      Words{"--report", folder_.Path("./shapes.txt")},
                      Words{"--journal", absent, "--report", folder_.Path("./absent")},
                      Words{"--database", absent, "--journal", folder_.Path("./absent")}}) {
    words.insert(words.end(), {"--shapes", shapes, "--budget", "1"});
    const ToolRun run = Run(words);
    EXPECT_EQ(run.code, 2);
    EXPECT_TRUE(Mentions(run.output, "needs a file of its own"));
  }
  EXPECT_EQ(Contents(database_), entries);
  EXPECT_EQ(Contents(shapes), "8 8 8");
  EXPECT_FALSE(platform::Exists(absent));
}

TEST_F(Commands, MistakesHaveAMessageAndAnExitCode) {
  const std::string list = Write("list.csv", "m,n,k,type\n8,8,8,half\n");
  for (const auto& [words, code, cause] :
       std::initializer_list<std::tuple<Words, int, const char*>>{
           {{"--no-such-flag"}, 2, "--no-such-flag"},
           {{"--type", "quad"}, 2, "\"quad\" is not a type"},
           {{"--types", "half", "--modes", "tf32"}, 2, "applies to float only"},
           {{"--budget", "soon"}, 2, "--budget takes"},
           {{"--shapes", Write("bad.txt", "8 8 8\n8 8\n")}, 2, "bad.txt: line 2"},
           {{"--shapes", list, "--float", "--double", "--complex", "--double-complex", "--fast",
             "--rebuild"},
            2,
            "nothing to tune"},
           {{"--device", "no such device"}, 3, "no OpenCL device matches"},
           {{"explain", "8x8x8", "half", "--mode", "tf32"}, 2, "applies to float only"},
           {{"emit", "8x8x8", "double", "split"}, 2, "applies to float only"},
           {{"explain", "8", "8"}, 2, "three sizes"},
           {{"explain", "4000000000", "4000000000", "8"}, 2, "larger than any device"},
           {{"emit", "8x8x8", "--variant", "tiled tile_m=7"}, 2, "cannot be 7"},
           {{"database", "show", "--type", "all,quad"}, 2, "\"quad\" is not a type"},
           {{"database", "validate", "--database", "absent.json"}, 2, "no such file"},
           {{"database", "merge", "absent.json"}, 2, "no such file"}}) {
    const ToolRun run = Run(words);
    EXPECT_EQ(run.code, code) << run.output;
    EXPECT_TRUE(Mentions(run.output, cause));
  }
}

TEST_F(Commands, DevicesCanBeChosenByIndexOrName) {
  const nlohmann::json device = Json({"devices"})["devices"].at(0);
  for (const std::string& selector : {device["index"].dump(), device["name"].get<std::string>()}) {
    EXPECT_EQ(Json({"explain", "8x8x8", "--device", selector})["device"], device["name"]);
  }
}

TEST_F(Commands, ExplainShowsTheEntryItsFileAndTheLadder) {
  const nlohmann::json untuned = Json({"explain", "24", "8", "8"});
  EXPECT_TRUE(untuned["entry"].is_null());
  EXPECT_EQ(untuned["ladder"].front(), untuned["variant"]);
  EXPECT_EQ(untuned["ladder"].back(), "reference");

  const std::string other = folder_.Path("other.json");
  Store(other, 24, 1e-5);
  const ToolRun run = Run({"explain", "8", "24", "8", "row-major", "--database", other});
  EXPECT_TRUE(Mentions(run.output, "Entry:   float fp32 NN 24x8x8"));
  EXPECT_TRUE(Mentions(run.output, "File:    " + other));
}

TEST_F(Commands, EmitPrintsSource) {
  EXPECT_TRUE(Mentions(Run({"emit", "64", "64", "64", "NT", "half"}).output, "__kernel"));
  const nlohmann::json emitted = Json({"emit", "64x64x64", "--variant", "tiled tile_m=32"});
  EXPECT_TRUE(
      Mentions(emitted["programs"].at(0)["source"].get<std::string>(), "#define TILE_M 32"));
}

TEST_F(Commands, DatabasesAreMergedAndValidated) {
  const std::string other = folder_.Path("other.json");
  Store(database_, 8, 2e-5);
  Store(other, 8, 1e-5);
  Store(other, 16, 1e-5);
  EXPECT_TRUE(Mentions(Run({"database", "merge", other}).output, "1 added, 1 replaced"));
  EXPECT_EQ(Json({"database", "validate"})["files"].at(0)["entries"], 2);
  EXPECT_EQ(Run({"database", "validate", "--shipped"}).code, 0);

  std::string edited = Contents(other);
  edited.replace(edited.find("\"float\""), 7, "\"quad\"");
  const ToolRun run = Run({"database", "validate", Write("edited.json", edited)});
  EXPECT_EQ(run.code, 1);
  EXPECT_TRUE(Mentions(run.output, "quad"));

  const std::string before = Contents(database_);
  Store(other, 32, 1e-5);
  EXPECT_EQ(Run({"database", "merge", other, Write("damaged.json", "{")}).code, 1);
  EXPECT_EQ(Contents(database_), before);
}

TEST_F(Commands, TheCacheIsFilledShownAndCleared) {
  const ScopedEnv cache("CLGEMM_CACHE_DIR", folder_.Path("cache"));
  Store(database_, 8, 1e-5);
  const Words fill = {"cache", "fill", "--shapes", Write("shapes.txt", "8 8 8")};
  const int added = Json(fill)["added"];
  EXPECT_GT(added, 0);
  EXPECT_EQ(Json(fill)["added"], 0);
  EXPECT_TRUE(Mentions(Run({"cache", "show"}).output, "proved right"));
  EXPECT_EQ(Json({"cache", "clear"})["removed"], added);
  EXPECT_TRUE(Json({"cache", "show"})["items"].empty());
}

TEST_F(Commands, ARecordedProgramBuildsNothingOnceTheCacheIsFilled) {
  // The one call has a bias and ReLU, a wider output, a listed batch, and unaligned columns.
  const testbed::Product fused =
      tuner::ProductOf(tuner::ParseRow("40 24 32 TN half output_type=float lda=33 offset_c=1 "
                                       "batch=3 listed=yes beta=1 bias=row activation=relu"));
  testbed::Product scaling = DenseProduct(DataType::kFloat, 8, 8, 8);
  scaling.call.alpha = 0;
  const auto run_program = [&] {
    ReleaseAll();
    for (const auto& product : {fused, scaling})
      EXPECT_TRUE(GemmIsRight(SharedDevice().queue.get(), product));
    ReleaseAll();
  };
  const std::string record = folder_.Path("calls.txt");
  {
    const ScopedEnv recording("CLGEMM_RECORD", record);
    run_program();
  }
  const ScopedEnv cache("CLGEMM_CACHE_DIR", folder_.Path("cache"));
  EXPECT_EQ(Json({"cache", "fill", "--shapes", record})["shapes"], 2);
  const std::size_t files = Json({"cache", "show"})["items"].size();
  const ScopedEnv as_by_default("CLGEMM_STRICT", "0");
  run_program();
  EXPECT_EQ(Json({"cache", "show"})["items"].size(), files);
}

TEST_F(Commands, DoctorChecksEachFamily) {
  const nlohmann::json checks =
      Json({"doctor", "--type", "float", "--device", SharedDevice().traits.name})["checks"];
  ASSERT_GE(checks.size(), 2U);
  EXPECT_EQ(checks.back()["family"], "reference");
  for (const nlohmann::json& check : checks) EXPECT_EQ(check["status"], "ok") << check.dump();
}

TEST_F(Commands, ReportWritesOneFileThatIsAlsoADatabase) {
  const std::string path = folder_.Path("my gpu.json");
  EXPECT_EQ(Run({"report", path, "--budget", "soon"}).code, 2);
  const Words command = {"report",   path,
                         "--type",   "float",
                         "--budget", "2s",
                         "--shapes", Write("shapes.txt", "24 16 32 NN\n"),
                         "--device", SharedDevice().traits.name,
                         "--json"};
  const ToolRun run = Run(command);
  ASSERT_TRUE(Mentions(run.output, "\"file\": " + nlohmann::json(path).dump()));
  const std::string text = Contents(path);
  const nlohmann::json report = nlohmann::json::parse(text)["report"];
  EXPECT_EQ(report["doctor"]["checks"].back()["status"], "ok") << run.output;
  // So short a tuning may find nothing on a busy machine, which the report then says.
  EXPECT_EQ(report["tuning"]["shapes"][0]["m"], 24);
  EXPECT_EQ(run.code, report["tuning"]["entries"] == 1 ? 0 : 1) << run.output;
  if (platform::Exists(ProgramPath(std::string("clblas-bench") + platform::ProgramSuffix()))) {
    EXPECT_GT(report["benchmark"]["results"][0]["engines"]["clgemm"]["seconds"], 0.0);
  }
  EXPECT_EQ(Run({"database", "validate", path}).code, 0);
  EXPECT_FALSE(platform::Exists(database_));
  EXPECT_FALSE(platform::Exists(path + ".unfinished"));

  EXPECT_EQ(Run(command).code, 2);
  EXPECT_EQ(Contents(path), text);
}

}  // namespace
}  // namespace clgemm::test
