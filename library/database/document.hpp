// A database file as JSON, for the reader and the writer.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

#include "library/database/entry.hpp"

namespace clgemm::database {

// Not ordered_json: it finds keys by linear search, so a large object would take minutes to read.
using Json = nlohmann::json;

/// Says what is wrong with a file or a part of one.
class FormatError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// An object of a known version whose "devices" is an array. Blank text is an empty database.
Json ParseDocument(std::string_view text);

/// One entry or variant to a line, so that files can be read, searched and compared.
std::string FormatDocument(const Json& document);

/// The text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string Quoted(std::string_view text);

/// The text as it reads after a trip through a file.
std::string AsStored(std::string_view text);

// The readers of parts throw std::invalid_argument with the reason.

/// Also makes sure that "variants" is an object and "entries" an array.
Device ReadDevice(const Json& device);
autogemm::Variant ReadVariant(const Json& variant);
EntryKey ReadKey(const Json& entry);

/// A device's variants, each read once.
class VariantTable {
 public:
  explicit VariantTable(const Json& variants);

  Entry ReadEntry(const Json& entry) const;

 private:
  std::map<std::string, autogemm::Variant> variants_;
  std::map<std::string, std::string> faults_;
};

}  // namespace clgemm::database
