#include "library/database/identity.hpp"

#include <algorithm>
#include <string>

namespace clgemm::database {
namespace {

// Of the list in "Radeon (radeonsi, navi23, LLVM 15.0.6, DRM 3.49, 6.1.0-17)".
bool NamesSoftware(std::string_view item) {
  const bool is_version = item.find_first_of("0123456789") == 0 && item.find('.') != item.npos;
  return is_version || item.starts_with("LLVM ") || item.starts_with("DRM ") || item == "ACO" ||
         item == "radeonsi";
}

std::string StableName(std::string_view name) {
  if (name.starts_with("pthread-")) return "cpu-" + std::string(name.substr(name.find('-') + 1));
  const std::size_t software = std::min(name.find("LLVM "), name.find("DRM "));
  const std::size_t opening = name.rfind('(', software);
  if (software == name.npos || opening == name.npos) return std::string(name);
  std::string stable(name.substr(0, opening));
  for (std::string_view rest = name.substr(opening); !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of("(,/) "), rest.size()));
    const std::string_view item = rest.substr(0, rest.find_first_of(",/)"));
    if (!NamesSoftware(item)) stable += item;
    rest.remove_prefix(item.size());
  }
  return stable;
}

}  // namespace

bool IsSameDevice(std::string_view name, std::string_view other) {
  return name == other || StableName(name) == StableName(other);
}

}  // namespace clgemm::database
