// Small databases, and a folder to keep them in.
#pragma once

#include <gtest/gtest.h>

#include <string>

#include "autogemm/families/registry.hpp"
#include "library/database/writer.hpp"
#include "library/platform/files.hpp"
#include "test/support/scoped.hpp"
#include "test/support/text.hpp"

namespace clgemm::database {

inline const std::string kGoodEntry =
    R"({"type": "float", "transposes": "NN", "m": 8, "n": 8, "k": 8, "variant": "plain",)"
    R"( "microseconds": 5})";

/// "Test device" with the variant "plain", and what the arguments add.
inline std::string DatabaseText(const std::string& entries, const std::string& more_variants = "") {
  return R"({"version": 1, "devices": [{"name": "Test device", "variants": {)" + more_variants +
         R"("plain": {"family": "reference"}}, "entries": [)" + entries + "]}]}";
}

/// `text` with its first `old_part` replaced.
inline std::string Replaced(std::string text, const std::string& old_part,
                            const std::string& new_part) {
  return text.replace(text.find(old_part), old_part.size(), new_part);
}

/// Different for each `choice`, which is 0 or 1.
inline autogemm::Variant TiledVariant(std::size_t choice) {
  const autogemm::Parameter& first = autogemm::MakeVariant("tiled", {}).family->Space().front();
  return autogemm::MakeVariant("tiled", {{std::string(first.name), first.values.at(choice)}});
}

inline Entry CubeEntry(std::int64_t size, double seconds,
                       autogemm::Variant variant = autogemm::ReferenceVariant()) {
  return {{.shape = {size, size, size}}, std::move(variant), seconds};
}

class Database : public testing::Test {
 protected:
  std::string Text() const { return platform::ReadFile(path_, kMaxFileBytes).value_or(""); }
  void Store(const std::vector<Entry>& entries) const { StoreEntries(path_, device_, entries); }
  std::vector<Entry> Entries() const { return ReadDatabase(path_).devices.at(0).entries; }

  const test::ScopedFolder folder_;
  const std::string path_ = folder_.Path("größe tuning.json");
  const Device device_{.name = "Test device"};
};

}  // namespace clgemm::database
