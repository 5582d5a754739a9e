#include "library/database/tunings.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "library/database/document.hpp"
#include "library/database/identity.hpp"
#include "library/database/reader.hpp"
#include "library/database/shipped.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"

namespace clgemm {

std::span<const EmbeddedFile> EmbeddedDatabaseFiles();  // See CMakeLists.txt.

namespace database {
namespace {

constexpr std::size_t kTypeCount = autogemm::kFormats.size();

std::size_t SectionOf(autogemm::InputTypes types) {
  return static_cast<std::size_t>(types.a) * kTypeCount + static_cast<std::size_t>(types.b);
}

const EntryKey& KeyOfRow(const Table::Row& row) { return row.entry.key; }

// A shipped file names its one device ahead of its tables, so other devices' need no parsing.
bool MayDescribe(std::string_view text, const Device& device) {
  const std::string_view head = text.substr(0, text.find("\"variants\""));
  const auto mentions = [&](const std::string& word) {
    return !word.empty() && head.find(Quoted(word)) != std::string_view::npos;
  };
  return mentions(device.name) || mentions(device.architecture);
}

// Takes files from the most trusted to the least.
class Collector {
 public:
  explicit Collector(Device device) : device_(std::move(device)) {}

  void Add(const std::string& file, Contents contents, std::string_view shipped_lines = {}) {
    for (const std::string& problem : contents.problems) {
      tunings_.problems.push_back((file + ": ").append(problem));
    }
    for (DeviceEntries& measured : contents.devices) {
      if (IsSameDevice(measured.device.name, device_.name)) {
        tunings_.tables.emplace_back(file, std::move(measured), shipped_lines);
      } else if (MayLend(measured.device)) {
        by_architecture_.emplace_back(file, std::move(measured), shipped_lines);
      }
    }
  }

  Tunings Finish() && {
    std::ranges::move(by_architecture_, std::back_inserter(tunings_.tables));
    return std::move(tunings_);
  }

 private:
  // A name without a chip was stored before chips were told apart, and may well be this device's.
  bool MayLend(const Device& other) const {
    return device_.name.starts_with(other.name + " [") ||
           (!device_.architecture.empty() && other.architecture == device_.architecture);
  }

  Device device_;
  Tunings tunings_;
  std::vector<Table> by_architecture_;
};

}  // namespace

LogShape LogShapeOf(const autogemm::Shape& shape) {
  const auto log = [](std::int64_t extent) {
    return std::log2(static_cast<float>(std::max<std::int64_t>(extent, 1)));
  };
  return {log(shape.m), log(shape.n), log(shape.k), log(shape.batch)};
}

struct Table::Section {
  std::mutex mutex;
  bool is_complete = false;
  std::vector<Row> rows;

  void Add(Entry entry) {
    const LogShape log_shape = LogShapeOf(entry.key.shape);
    rows.push_back({std::move(entry), log_shape});
  }
};

Table::Table(std::string file, DeviceEntries measured, std::string_view shipped_lines)
    : file_(std::move(file)),
      device_(std::move(measured.device)),
      shipped_lines_(shipped_lines),
      sections_(std::make_shared<std::vector<Section>>(kTypeCount * kTypeCount)) {
  for (Entry& entry : measured.entries) {
    (*sections_)[SectionOf(entry.key.type)].Add(std::move(entry));
  }
}

const std::vector<Table::Row>& Table::RowsOf(autogemm::InputTypes type) const {
  Section& section = (*sections_)[SectionOf(type)];
  const std::scoped_lock lock(section.mutex);
  if (!section.is_complete) {
    std::vector<Entry> shipped = ReadShippedEntries(shipped_lines_, type);
    section.rows.reserve(section.rows.size() + shipped.size());
    for (Entry& entry : shipped) section.Add(std::move(entry));
    std::ranges::stable_sort(section.rows, std::less<>(), KeyOfRow);
    section.is_complete = true;
  }
  return section.rows;
}

std::vector<std::reference_wrapper<const Table::Row>> Table::Rows() const {
  std::vector<std::reference_wrapper<const Row>> rows;
  for (const autogemm::InputTypes type : autogemm::AllInputTypes()) {
    std::ranges::copy(RowsOf(type), std::back_inserter(rows));
  }
  return rows;
}

std::span<const Table::Row> Table::Rows(autogemm::InputTypes type, MathMode mode) const {
  const auto rows = std::ranges::equal_range(RowsOf(type), mode, {},
                                             [](const Row& row) { return row.entry.key.mode; });
  return {rows.begin(), rows.end()};
}

const Entry* Table::Find(const EntryKey& key) const {
  const std::vector<Row>& rows = RowsOf(key.type);
  const auto row = std::ranges::lower_bound(rows, key, std::less<>(), KeyOfRow);
  return row != rows.end() && row->entry.key == key ? &row->entry : nullptr;
}

Sources Sources::FromEnvironment() {
  Sources sources{.user_file = UserDatabasePath()};
  if (platform::GetEnvFlag("CLGEMM_SHIPPED_DATABASE", true)) sources.shipped = ShippedFiles();
  return sources;
}

std::optional<std::string> UserDatabasePath() {
  if (std::optional<std::string> path = platform::GetEnv("CLGEMM_DATABASE")) return path;
  const std::optional<std::string> base = platform::UserDataFolder();
  if (!base) return std::nullopt;
  return platform::JoinPath(platform::JoinPath(*base, "clgemm"), "tuning.json");
}

std::span<const EmbeddedFile> ShippedFiles() { return EmbeddedDatabaseFiles(); }

Tunings LoadTunings(const autogemm::DeviceTraits& device, const Sources& sources) {
  // CPUs with the same instructions differ in their caches, which the defaults fit and another
  // CPU's entries do not.
  const bool borrows = device.kind != autogemm::DeviceKind::kCpu;
  const Device wanted{.name = AsStored(DeviceOf(device).name),
                      .architecture = borrows ? device.architecture : ""};
  Collector collector(wanted);
  if (sources.user_file) collector.Add(*sources.user_file, ReadDatabase(*sources.user_file));
  for (const EmbeddedFile& file : sources.shipped) {
    if (!MayDescribe(file.contents, wanted)) continue;
    const ShippedParts parts = SplitShipped(file.contents);
    collector.Add("built-in " + std::string(file.path), ParseDatabase(parts.document), parts.lines);
  }
  return std::move(collector).Finish();
}

}  // namespace database
}  // namespace clgemm
