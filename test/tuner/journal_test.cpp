// What a run that was cut short leaves behind, and what the next makes of it.
#include "library/tuner/workers/journal.hpp"

#include <gtest/gtest.h>

#include "library/platform/files.hpp"
#include "test/autogemm/samples.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::tuner {
namespace {

class JournalTest : public testing::Test {
 protected:
  std::size_t Unfinished() const { return Journal(path_, device_).Unfinished().size(); }

  test::ScopedFolder folder_;
  std::string path_ = folder_.Path("new/journal");
  autogemm::DeviceTraits device_ = test::NvidiaGpu(90);
  Result timing_{
      {Task::kTime,
       {DataType::kFloat, MathMode::kSplit, Transpose::kYes, Transpose::kNo, {5, 6, 7, 8}},
       autogemm::ParseVariant("tiled tile_m=32"),
       0,
       {.matrices = {{{.ld = 9}}}, .reads_c = true}},
      {.seconds = 1.25e-5}};
};

TEST_F(JournalTest, KeepsTimingsAndFailuresAcrossSeveralKills) {
  Journal(path_, device_).Add(timing_, 1);
  platform::AppendToFile(path_, R"({"task":"time","type":"flo)");
  Journal(path_, device_)
      .Add({timing_.request, {.status = Status::kCrashed, .detail = "a\n\"b\" \xFF"}}, 2);

  const Journal journal(path_, device_);
  ASSERT_EQ(journal.Unfinished().size(), 2U);
  EXPECT_EQ(journal.Unfinished()[0].request.key, timing_.request.key);
  EXPECT_EQ(journal.Unfinished()[0].request.variant, timing_.request.variant);
  EXPECT_EQ(journal.Unfinished()[0].request.details, timing_.request.details);
  EXPECT_DOUBLE_EQ(journal.Unfinished()[0].outcome.seconds, 1.25e-5);
  EXPECT_EQ(journal.Unfinished()[1].outcome.status, Status::kCrashed);
  EXPECT_TRUE(test::Mentions(journal.Unfinished()[1].outcome.detail, "a\n\"b\""));
}

TEST_F(JournalTest, AFinishedRunIsNotTakenUp) {
  Journal journal(path_, device_);
  journal.Add(timing_, 1);
  journal.Close();
  EXPECT_EQ(Unfinished(), 0U);
}

TEST_F(JournalTest, StartingAfreshKeepsOnlyWhatFollows) {
  Journal(path_, device_).Add(timing_, 1);
  Journal journal(path_, device_, /*afresh=*/true);
  EXPECT_TRUE(journal.Unfinished().empty());
  journal.Add(timing_, 1);
  EXPECT_EQ(Unfinished(), 1U);
}

TEST_F(JournalTest, AnotherDriversResultsDoNotCount) {
  Journal(path_, device_).Add(timing_, 1);
  autogemm::DeviceTraits updated = device_;
  updated.driver_version = "next";
  EXPECT_TRUE(Journal(path_, updated).Unfinished().empty());
  EXPECT_EQ(Unfinished(), 1U);
}

TEST_F(JournalTest, LeavesAFileOfAnotherKindAlone) {
  path_ = folder_.Path("shapes.txt");
  platform::WriteFileAtomically(path_, "64 64 64\n");
  EXPECT_TRUE(test::Mentions(test::MessageOf([&] { Unfinished(); }), "is not a journal"));
  EXPECT_EQ(platform::ReadFile(path_, 100), "64 64 64\n");
}

}  // namespace
}  // namespace clgemm::tuner
