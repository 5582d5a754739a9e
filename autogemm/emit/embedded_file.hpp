// A file compiled into the library by cmake/Embed.cmake.
#pragma once

#include <string_view>

namespace clgemm {

struct EmbeddedFile {
  std::string_view path;
  std::string_view contents;
};

}  // namespace clgemm
