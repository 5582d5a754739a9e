// Process-wide state that is never destroyed.
#pragma once

namespace clgemm::runtime {

/// The one instance of T. A destructor at exit could call a driver that has already shut down, or
/// pull the state from under a thread that is still running.
template <typename T>
T& Immortal() {
  static T* const instance = new T();
  return *instance;
}

}  // namespace clgemm::runtime
