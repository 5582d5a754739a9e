// A few seconds of fuzzing with a fixed seed. scripts/fuzz.sh goes deeper.
#include <gtest/gtest.h>

#include <array>
#include <random>
#include <span>
#include <string>

#include "autogemm/emit/embedded_file.hpp"
#include "test/fuzz/targets.hpp"

namespace clgemm {

std::span<const EmbeddedFile> DatabaseSeeds();  // See CMakeLists.txt.

namespace fuzz {
namespace {

constexpr std::array<std::string_view, 16> kNumbers = {
    "0",     "1",   "2",  "3",   "4",          "8",          "16",
    "64",    "256", "-1", "0.5", "2146435072", "4294967296", "99999999999999999999",
    "1e999", "null"};

// Half of the changes keep the syntax, so that they reach what lies behind the parser.
void Mutate(std::string& bytes, std::mt19937& random) {
  constexpr const char* kDigits = "0123456789";
  const std::size_t at = random() % (bytes.size() + 1);
  const std::size_t length = random() % 20;
  const std::size_t number = bytes.find_first_of(kDigits, at);
  const auto kind = random() % 8;
  if (kind == 0) {
    bytes.replace(at, 1, 1, static_cast<char>(random()));
  } else if (kind == 1) {
    bytes.erase(at, length);
  } else if (kind == 2) {
    bytes.insert(at, bytes.substr(random() % (bytes.size() + 1), length));
  } else if (kind == 3) {
    bytes.resize(at);
  } else if (number != std::string::npos) {
    bytes.replace(number, bytes.find_first_not_of(kDigits, number) - number,
                  kNumbers[random() % kNumbers.size()]);
  }
}

void Fuzz(bool (*target)(std::string_view), std::string_view seed, int rounds) {
  ASSERT_TRUE(target(seed));
  std::mt19937 random(1);
  int used = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string bytes(seed);
    for (int change = 0; change <= round % 3; ++change) Mutate(bytes, random);
    ASSERT_NO_THROW(used += target(bytes) ? 1 : 0) << testing::PrintToString(bytes);
  }
  // Else the changes are too rough or too gentle to show anything.
  EXPECT_GT(used, 0);
  EXPECT_LT(used, rounds);
}

TEST(Fuzz, Database) { Fuzz(TryDatabase, DatabaseSeeds().front().contents, 200); }

TEST(Fuzz, Cache) { Fuzz(TryCache, "5:tiled5:right20:a binary of 20 bytes", 400); }

TEST(Fuzz, ShapeList) { Fuzz(TryShapeList, "# layers\nm,n,k\n64,128,256\n8,8,4096\n", 2000); }

}  // namespace
}  // namespace fuzz
}  // namespace clgemm
