// A program that never chose OpenCL must not notice the driver. These guards put back what drivers
// change in a process.
#pragma once

#include <array>
#include <cfenv>
#include <csignal>
#include <set>
#include <string>

namespace clgemm::cblas {

/// For any use of the driver. Restores the handlers of signals, which PoCL and LLVM replace, and
/// keeps the program's floating-point traps, flags and rounding apart from the driver's.
class DriverCallGuard {
 public:
  DriverCallGuard();
  ~DriverCallGuard();
  DriverCallGuard(const DriverCallGuard&) = delete;
  DriverCallGuard& operator=(const DriverCallGuard&) = delete;

 private:
  std::array<struct sigaction, 32> actions_{};
  stack_t signal_stack_{};
  std::fenv_t floating_point_{};
};

/// For the driver's start, in addition. Its threads are born with signals blocked, so that they
/// take none of the program's, and the variables that it adds to the environment are removed.
class DriverStartGuard {
 public:
  DriverStartGuard();
  ~DriverStartGuard();
  DriverStartGuard(const DriverStartGuard&) = delete;
  DriverStartGuard& operator=(const DriverStartGuard&) = delete;

 private:
  sigset_t mask_{};
  std::set<std::string> variables_;
};

}  // namespace clgemm::cblas
