// Plays the role that its first argument names, and reports in lines on standard output.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "autogemm/families/registry.hpp"
#include "library/cache/disk_cache.hpp"
#include "library/database/writer.hpp"
#include "library/platform/child_process.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm {
namespace {

using Words = std::vector<std::string>;

std::FILE* to_parent = nullptr;

void Say(const std::string& line) {
  std::fprintf(to_parent, "%s\n", line.c_str());
  std::fflush(to_parent);
}

void SleepUntilKilled() { std::this_thread::sleep_for(std::chrono::minutes(10)); }

void SayWords(const Words& words) {
  for (const std::string& word : words) Say(word);
}

void SayVariables(const Words& names) {
  for (const std::string& name : names) Say(platform::GetEnv(name).value_or("(unset)"));
}

void Echo(const Words& /*none*/) {
  for (std::string line; std::getline(std::cin, line);) Say(line);
}

// The first half of a line at once, and the rest, with no end of line, when input closes.
void Stammer(const Words& /*none*/) {
  std::fputs("ready\r\nfirst half, ", to_parent);
  std::fflush(to_parent);
  std::getchar();
  std::fputs("second half", to_parent);
}

void MakeNoise(const Words& /*none*/) {
  std::puts("noise");
  std::fflush(stdout);
  Say("answer");
}

void HoldLock(const Words& path) {
  const platform::FileLock lock(path.at(0));
  Say("locked");
  SleepUntilKilled();
}

// Starts a child of its own that holds a lock, by which the test sees whether that one lives.
void BeParentOfLockHolder(const Words& path) {
  platform::ChildProcess child({platform::ExecutablePath(), "hold-lock", path.at(0)});
  std::string line;
  child.ReadLine(line, std::chrono::minutes(2));
  Say(line);
  std::getchar();
  std::_Exit(0);  // As a crash would, with no destructors.
}

// FOLDER DIGEST LETTER ROUNDS: stores a large binary of one letter, again and again.
void FillCache(const Words& words) {
  const cache::DiskCache cache(words.at(0), cache::kDefaultLimitBytes);
  const cache::Program program{.binary = std::string(200000, words.at(2).at(0))};
  for (int round = 0; round < std::stoi(words.at(3)); ++round) {
    Say(cache.Store({words.at(1)}, program) ? "stored" : "dropped");
  }
}

// FILE M ROUNDS: stores the shapes M x 1 x 1, M x 2 x 1 and so on, one at a time.
void FillDatabase(const Words& words) {
  for (int n = 1; n <= std::stoi(words.at(2)); ++n) {
    const database::Entry entry{
        {.shape = {std::stoi(words.at(1)), n, 1}}, autogemm::ReferenceVariant(), 1e-3};
    database::StoreEntries(words.at(0), {.name = "Test device"}, {&entry, 1});
    Say("stored");
  }
}

void Play(const std::string& role, const Words& words) {
  const std::map<std::string, void (*)(const Words&)> roles = {
      {"say", SayWords},
      {"say-variables", SayVariables},
      {"echo", Echo},
      {"stammer", Stammer},
      {"make-noise", MakeNoise},
      {"exit", [](const Words& code) { std::exit(std::stoi(code.at(0))); }},
      {"abort", [](const Words& /*none*/) { std::abort(); }},
      {"hold-lock", HoldLock},
      {"parent-of-lock-holder", BeParentOfLockHolder},
      {"fill-cache", FillCache},
      {"fill-database", FillDatabase}};
  roles.at(role)(words);
}

}  // namespace
}  // namespace clgemm

int main(int argc, char** argv) {
  const clgemm::Words arguments = clgemm::platform::Arguments(argc, argv);
  clgemm::to_parent = clgemm::platform::TakeOverStandardOutput();
  try {
    clgemm::Play(arguments.at(1), {arguments.begin() + 2, arguments.end()});
    return 0;
  } catch (const std::exception& failure) {
    clgemm::Say(failure.what());
    return 1;
  }
}
