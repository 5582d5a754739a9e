// What the dynamic loader has put into this process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clgemm::cblas {

struct LoadedObject {
  std::string path;  ///< Empty for the program itself.
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;

  bool Holds(std::uintptr_t address) const { return address >= start && address < end; }
  template <typename T>
  bool Holds(T* address) const {
    return Holds(reinterpret_cast<std::uintptr_t>(address));
  }
};

std::vector<LoadedObject> LoadedObjects();

/// Whether this thread is running a library's constructor or destructor. The loader then holds a
/// lock for which a driver's threads may wait, as PoCL's do to load a kernel.
bool IsCalledByLoader();

}  // namespace clgemm::cblas
