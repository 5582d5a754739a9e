#include "library/platform/child_process.hpp"

#include <gtest/gtest.h>
#ifdef __linux__
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <array>
#include <csignal>
#include <thread>

#include "library/platform/files.hpp"
#include "test/child/children.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::platform {
namespace {

using std::chrono::milliseconds;
using test::Child;
using test::kPatience;
using test::NextLine;
using test::StartChild;

TEST(ChildProcess, GetsItsArgumentsAsTheyAre) {
  const std::vector<std::string> words = {"two words", "",         "\"quoted\"", "ends in \\",
                                          "a\\\"b",    "$HOME; *", "%PATH%",     "Größe 行列"};
  std::vector<std::string> role = words;
  role.insert(role.begin(), "say");
  const Child child = StartChild(role);
  for (const std::string& word : words) EXPECT_EQ(NextLine(*child), word);
  EXPECT_EQ(NextLine(*child), "(closed)");
  EXPECT_EQ(child->Wait(kPatience), 0);
}

#ifdef __linux__
TEST(ChildProcess, ThatIsUnnoticedRaisesNoSignalAndHoldsNoFileOfOurs) {
  static volatile std::sig_atomic_t signals;
  signals = 0;
  const auto handler = std::signal(SIGCHLD, [](int) { signals = 1; });
  const int inheritable = fcntl(STDERR_FILENO, F_DUPFD, 7);
  ChildProcess child(
      {"/bin/sh", "-c",
       "read word; test -e /proc/self/fd/" + std::to_string(inheritable) + " || echo $word"},
      {.unnoticed = true});
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
  EXPECT_TRUE(child.Write("unseen\n"));
  EXPECT_EQ(NextLine(child), "unseen");
  EXPECT_EQ(NextLine(child), "(closed)");
  EXPECT_EQ(signals, 0);
  close(inheritable);
  std::signal(SIGCHLD, handler);
}

TEST(ChildProcess, LeavesAloneADescriptorThatTheProgramHasReused) {
  const int next = dup(STDERR_FILENO);
  close(next);
  std::array<int, 2> own{};
  {
    ChildProcess child({"/bin/cat"}, {.unnoticed = true});
    close(next);
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM, 0, own.data()), 0);
    ASSERT_EQ(own[0], next);
    EXPECT_FALSE(child.Write("stray"));
  }
  for (const int descriptor : own) EXPECT_EQ(close(descriptor), 0);
}
#endif

TEST(ChildProcess, InheritsTheEnvironmentWithAdditions) {
  const test::ScopedEnv kept("CLGEMM_TEST_KEPT", "größe");
  const test::ScopedEnv replaced("CLGEMM_TEST_REPLACED", "old");
  const Child child = StartChild({"say-variables", "CLGEMM_TEST_KEPT", "CLGEMM_TEST_REPLACED"},
                                 {.environment = {{"CLGEMM_TEST_REPLACED", "new=行"}}});
  EXPECT_EQ(NextLine(*child), "größe");
  EXPECT_EQ(NextLine(*child), "new=行");
}

TEST(ChildProcess, AnswersLineByLineUntilItsInputCloses) {
  const Child child = StartChild({"echo"});
  const Child bystander = StartChild({"echo"});  // Must not hold the first one's input open.
  for (const std::string& line : {std::string("short"), std::string(100000, 'x')}) {
    ASSERT_TRUE(child->Write(line + "\n"));
    EXPECT_EQ(NextLine(*child), line);
  }
  EXPECT_EQ(child->Wait(milliseconds(1)), std::nullopt);
  child->CloseInput();
  EXPECT_EQ(child->Wait(kPatience), 0);
}

TEST(ChildProcess, ATimeoutLosesNoPartOfALine) {
  const Child child = StartChild({"stammer"});
  EXPECT_EQ(NextLine(*child), "ready");
  std::string line;
  EXPECT_EQ(child->ReadLine(line, milliseconds(20)), ChildProcess::ReadStatus::kTimedOut);
  child->CloseInput();
  EXPECT_EQ(NextLine(*child), "first half, second half");
  EXPECT_EQ(NextLine(*child), "(closed)");
}

TEST(ChildProcess, StrayOutputGoesToStandardError) {
  const Child quiet = StartChild({"make-noise"}, {.errors = ChildOptions::Errors::kDiscard});
  EXPECT_EQ(NextLine(*quiet), "answer");
  const Child loud = StartChild({"make-noise"}, {.errors = ChildOptions::Errors::kMergeWithOutput});
  EXPECT_EQ(NextLine(*loud), "noise");
  EXPECT_EQ(NextLine(*loud), "answer");
}

TEST(ChildProcess, ReportsHowItEnded) {
  EXPECT_EQ(StartChild({"exit", "7"})->Wait(kPatience), 7);
  const Child crashed = StartChild({"abort"}, {.errors = ChildOptions::Errors::kDiscard});
  EXPECT_NE(crashed->Wait(kPatience).value_or(0), 0);
  EXPECT_FALSE(crashed->Write("anybody there?\n"));

  const Child killed = StartChild({"echo"});
  killed->Kill();
  EXPECT_EQ(killed->Wait(kPatience), 137);
}

TEST(ChildProcess, AMissingProgramIsNamed) {
  const test::ScopedFolder folder;
  const std::string program = folder.Path("missing");
  EXPECT_TRUE(test::Mentions(test::MessageOf([&] { return ChildProcess({program}); }), program));
}

TEST(ChildProcess, OutlivesTheThreadThatStartedIt) {
  Child child;
  std::thread([&] { child = StartChild({"echo"}); }).join();
  ASSERT_TRUE(child->Write("still here\n"));
  EXPECT_EQ(NextLine(*child), "still here");
}

TEST(ChildProcess, DiesWithItsParent) {
  const test::ScopedFolder folder;
  const std::string path = folder.Path("lock");
  const Child parent = StartChild({"parent-of-lock-holder", path});
  ASSERT_EQ(NextLine(*parent), "locked");
  EXPECT_THROW(FileLock(path, milliseconds(10)), std::system_error);
  parent->CloseInput();
  EXPECT_NO_THROW(FileLock(path, kPatience));
}

}  // namespace
}  // namespace clgemm::platform
