// The host's steady clock, in seconds. Devices' own timestamps are never used: some drivers report
// nonsense, and they leave out the launches that users pay for.
#pragma once

#include <chrono>

namespace clgemm::tuner {

class Stopwatch {
 public:
  double Seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace clgemm::tuner
