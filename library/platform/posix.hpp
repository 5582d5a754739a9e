// What the files for POSIX systems share.
#pragma once

#include <cerrno>

#include "library/platform/native.hpp"

namespace clgemm::platform {

[[noreturn]] inline void FailWithErrno(std::string_view verb, const std::string& path) {
  Fail({errno, std::generic_category()}, verb, path);
}

template <typename Call>
auto Uninterrupted(Call call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

}  // namespace clgemm::platform
