// The entries that apply to one device, from the user's database and the shipped ones.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "autogemm/emit/embedded_file.hpp"
#include "library/database/entry.hpp"
#include "library/database/repertoire.hpp"

namespace clgemm::database {

/// log2 of m, n, k and the batch count.
using LogShape = std::array<float, 4>;
LogShape LogShapeOf(const autogemm::Shape& shape);

/// One device's entries from one file. Times can be compared only within a table.
class Table {
 public:
  struct Row {
    Entry entry;
    LogShape log_shape;
  };

  /// `shipped_lines` holds further entries, of which a type's are read when it is first asked for.
  Table(std::string file, DeviceEntries measured, std::string_view shipped_lines = {});

  /// A path, or "built-in NAME.json".
  const std::string& File() const { return file_; }
  const Device& MeasuredOn() const { return device_; }

  /// In the order of their keys.
  std::vector<std::reference_wrapper<const Row>> Rows() const;
  std::span<const Row> Rows(autogemm::InputTypes type, MathMode mode) const;
  /// Null if there is none.
  const Entry* Find(const EntryKey& key) const;

 private:
  struct Section;
  const std::vector<Row>& RowsOf(autogemm::InputTypes type) const;

  std::string file_;
  Device device_;
  std::string_view shipped_lines_;
  std::shared_ptr<std::vector<Section>> sections_;  ///< One for each pair of types.
};

struct Tunings {
  /// The most trusted first: the user's for this device's name, shipped ones for its name, then the
  /// user's and shipped ones for its architecture, unless it is a CPU.
  std::vector<Table> tables{};
  /// For the log: what was skipped, in which file and why.
  std::vector<std::string> problems{};
  /// Made from the tables, which must not change once one has been asked for.
  std::shared_ptr<Repertoires> repertoires = std::make_shared<Repertoires>();
};

/// Where entries come from.
struct Sources {
  std::optional<std::string> user_file{};
  std::span<const EmbeddedFile> shipped{};

  /// UserDatabasePath(), and ShippedFiles() unless CLGEMM_SHIPPED_DATABASE is 0.
  static Sources FromEnvironment();
};

/// CLGEMM_DATABASE, else clgemm/tuning.json in the user's data folder; empty without a home.
std::optional<std::string> UserDatabasePath();

/// The files of tuning-db/, one device each.
std::span<const EmbeddedFile> ShippedFiles();

/// Never throws because of what a file holds.
Tunings LoadTunings(const autogemm::DeviceTraits& device,
                    const Sources& sources = Sources::FromEnvironment());

}  // namespace clgemm::database
