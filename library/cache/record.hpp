// The bytes of a cache file: a checksum, then fields that each start with their length.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clgemm::cache {

inline constexpr std::size_t kDigestLength = 32;

/// A 128-bit hash in hexadecimal, which also depends on where one field ends and the next starts.
std::string DigestOf(std::initializer_list<std::string_view> fields);

/// The checksum covers `name`, so a record is good only in the file for which it was made.
std::string EncodeRecord(std::string_view name, std::initializer_list<std::string_view> fields);

/// Views into `bytes`; empty unless they are exactly what EncodeRecord made for `name`.
std::optional<std::vector<std::string_view>> DecodeRecord(std::string_view name,
                                                          std::string_view bytes);

/// Empty unless all of `text` is a decimal number.
std::optional<long long> ParseNumber(std::string_view text);

}  // namespace clgemm::cache
