// A peer's shared library, loaded at run time so that one binary runs with or without it.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "library/platform/system.hpp"

namespace clgemm::bench {

class PeerLibrary {
 public:
  /// Takes the first of `files` that has `symbol`. Throws std::runtime_error if none does.
  PeerLibrary(const std::vector<std::string>& files, const char* symbol) {
    for (const std::string& file : files) {
      if (platform::LoadSymbol(file, symbol) == nullptr) continue;
      file_ = file;
      return;
    }
    throw std::runtime_error(files.front() + " was not found");
  }

  template <typename Function>
  Function* Get(const std::string& name) const {
    void* const symbol = platform::LoadSymbol(file_, name.c_str());
    if (symbol == nullptr) throw std::runtime_error(file_ + " has no " + name);
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  std::string file_;
};

}  // namespace clgemm::bench
