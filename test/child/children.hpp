// Starts the program of main.cpp, and listens to it.
#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "library/platform/child_process.hpp"

namespace clgemm::test {

using Child = std::unique_ptr<platform::ChildProcess>;

/// So long that only a hang reaches it.
inline constexpr std::chrono::seconds kPatience{120};

/// `role` is one of main.cpp's, with its arguments.
Child StartChild(std::vector<std::string> role, const platform::ChildOptions& options = {});

#ifndef _WIN32
/// A child whose writes fail past the first few kilobytes of a file, as they do on a full disk.
Child StartChildOnFullDisk(std::vector<std::string> role);
#endif

/// "(closed)" or "(timed out)" if there is none.
std::string NextLine(platform::ChildProcess& child);

}  // namespace clgemm::test
