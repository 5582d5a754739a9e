#include "library/cache/record.hpp"

#include <xxhash.h>

#include <charconv>

namespace clgemm::cache {
namespace {

constexpr std::string_view kSignature = "clgemm cache 1\n";

std::string JoinFields(std::initializer_list<std::string_view> fields) {
  std::string bytes;
  for (const std::string_view field : fields) {
    bytes.append(std::to_string(field.size())).append(":").append(field);
  }
  return bytes;
}

std::optional<std::vector<std::string_view>> SplitFields(std::string_view bytes) {
  std::vector<std::string_view> fields;
  while (!bytes.empty()) {
    const std::size_t colon = bytes.find(':');
    if (colon == std::string_view::npos) return std::nullopt;
    const std::optional<long long> length = ParseNumber(bytes.substr(0, colon));
    bytes.remove_prefix(colon + 1);
    if (!length || *length < 0 || *length > std::ssize(bytes)) return std::nullopt;
    fields.push_back(bytes.substr(0, static_cast<std::size_t>(*length)));
    bytes.remove_prefix(fields.back().size());
  }
  return fields;
}

}  // namespace

std::string DigestOf(std::initializer_list<std::string_view> fields) {
  const std::string bytes = JoinFields(fields);
  XXH128_canonical_t hash;
  XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data(), bytes.size()));
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string digest;
  for (const unsigned byte : hash.digest) digest += {kDigits[byte / 16], kDigits[byte % 16]};
  return digest;
}

std::string EncodeRecord(std::string_view name, std::initializer_list<std::string_view> fields) {
  const std::string body = JoinFields(fields);
  return std::string(kSignature) + DigestOf({name, body}) + body;
}

std::optional<std::vector<std::string_view>> DecodeRecord(std::string_view name,
                                                          std::string_view bytes) {
  if (!bytes.starts_with(kSignature)) return std::nullopt;
  bytes.remove_prefix(kSignature.size());
  if (bytes.size() < kDigestLength) return std::nullopt;
  const std::string_view body = bytes.substr(kDigestLength);
  if (!bytes.starts_with(DigestOf({name, body}))) return std::nullopt;
  return SplitFields(body);
}

std::optional<long long> ParseNumber(std::string_view text) {
  const char* const end = text.data() + text.size();
  long long number = 0;
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

}  // namespace clgemm::cache
