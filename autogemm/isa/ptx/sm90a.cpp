#include "autogemm/isa/ptx/sm90a.hpp"

#include <stdexcept>

namespace clgemm::autogemm {
namespace {

std::size_t Require(const std::string& ptx, std::string_view text, std::size_t from = 0) {
  const std::size_t position = ptx.find(text, from);
  if (position == std::string::npos) {
    throw std::runtime_error("the driver's binary is not the expected PTX: it lacks \"" +
                             std::string(text) + '"');
  }
  return position;
}

void Blank(std::string& ptx, std::string_view marker) {
  for (std::size_t at = Require(ptx, marker); at != std::string::npos; at = ptx.find(marker, at)) {
    ptx.replace(at, marker.size(), marker.size(), ' ');
  }
}

// A directive belongs in the kernel's heading, which inline assembly cannot reach.
void HoistDirective(std::string& ptx) {
  constexpr std::string_view kOpening = "/*#";
  const std::size_t start = Require(ptx, kOpening) + kOpening.size();
  const std::string directive = ptx.substr(start, Require(ptx, "#*/", start) - start);
  ptx.insert(Require(ptx, "{", Require(ptx, ".entry")), directive + '\n');
}

}  // namespace

std::string RevealSm90a(std::string_view binary) {
  constexpr std::string_view kTarget = ".target sm_90";
  std::string ptx(binary);
  const std::size_t suffix = Require(ptx, kTarget) + kTarget.size();
  if (ptx[suffix] != 'a') ptx.insert(suffix, "a");
  Blank(ptx, "/*@");
  Blank(ptx, "@*/");
  HoistDirective(ptx);
  return ptx;
}

}  // namespace clgemm::autogemm
