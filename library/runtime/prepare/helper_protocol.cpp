#include "library/runtime/prepare/helper_protocol.hpp"

#include <fmt/core.h>

#include <span>
#include <stdexcept>
#include <type_traits>

namespace clgemm::runtime {

// Both ends come from one build, so a job is three flags, the problem's bytes and the variant.
static_assert(std::is_trivially_copyable_v<autogemm::Problem>);
constexpr std::size_t kJobFlags = 3;
constexpr std::size_t kProblemDigits = 2 * sizeof(autogemm::Problem);

std::string EncodeJob(const autogemm::Problem& problem, const select::Rung& rung, bool prove) {
  std::string text = fmt::format("{:d}{:d}{:d}", rung.portable, rung.plain, prove);
  for (const std::byte byte : std::as_bytes(std::span(&problem, 1))) {
    text += fmt::format("{:02x}", static_cast<unsigned>(byte));
  }
  return text + ' ' + ToString(rung.variant);
}

HelperJob DecodeJob(std::string_view text) {
  if (text.find(' ') != kJobFlags + kProblemDigits) throw std::invalid_argument("not a job");
  HelperJob job{.rung = {autogemm::ParseVariant(text.substr(kJobFlags + kProblemDigits)), "",
                         text[0] == '1', text[1] == '1'},
                .prove = text[2] == '1'};
  text.remove_prefix(kJobFlags);
  for (std::byte& byte : std::as_writable_bytes(std::span(&job.problem, 1))) {
    byte = static_cast<std::byte>(std::stoi(std::string(text.substr(0, 2)), nullptr, 16));
    text.remove_prefix(2);
  }
  return job;
}

}  // namespace clgemm::runtime
