#include "library/compat/cblas/process_state.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "library/compat/cblas/loader.hpp"

namespace clgemm::cblas {
namespace {

/// What was loaded before the driver was first used.
const std::vector<LoadedObject>& ProgramsObjects() {
  static const auto* const objects = new std::vector(LoadedObjects());
  return *objects;
}

/// Another of the program's threads may set a handler while the driver works, and that one stays.
bool IsProgramsOwn(void (*handler)(int)) {
  return handler == SIG_DFL || handler == SIG_IGN ||
         std::ranges::any_of(ProgramsObjects(),
                             [&](const LoadedObject& object) { return object.Holds(handler); });
}

std::set<std::string> Variables() {
  std::set<std::string> variables;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    variables.emplace(*entry);
  return variables;
}

std::string NameIn(const std::string& variable) { return variable.substr(0, variable.find('=')); }

}  // namespace

DriverCallGuard::DriverCallGuard() {
  ProgramsObjects();
  for (int signal = 1; signal < std::ssize(actions_); ++signal) {
    sigaction(signal, nullptr, &actions_[signal]);
  }
  sigaltstack(nullptr, &signal_stack_);
  std::fegetenv(&floating_point_);
  std::fesetenv(FE_DFL_ENV);
}

DriverCallGuard::~DriverCallGuard() {
  std::fesetenv(&floating_point_);
  sigaltstack(&signal_stack_, nullptr);
  for (int signal = 1; signal < std::ssize(actions_); ++signal) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_handler != actions_[signal].sa_handler && !IsProgramsOwn(current.sa_handler)) {
      sigaction(signal, &actions_[signal], nullptr);
    }
  }
}

DriverStartGuard::DriverStartGuard() : variables_(Variables()) {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &mask_);
}

DriverStartGuard::~DriverStartGuard() {
  const std::set<std::string> current = Variables();
  for (const std::string& variable : current) {
    if (!variables_.contains(variable)) unsetenv(NameIn(variable).c_str());
  }
  for (const std::string& variable : variables_) {
    if (current.contains(variable)) continue;
    setenv(NameIn(variable).c_str(), variable.substr(variable.find('=') + 1).c_str(), 1);
  }
  pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
}

}  // namespace clgemm::cblas
