#include "test/fuzz/targets.hpp"

#include <algorithm>
#include <stdexcept>

#include "library/cache/disk_cache.hpp"
#include "library/cache/record.hpp"
#include "library/database/document.hpp"
#include "library/database/reader.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/select/selection.hpp"
#include "library/tuner/shapes/shape_list.hpp"
#include "test/autogemm/samples.hpp"

namespace clgemm::fuzz {
namespace {

void Require(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(promise);
}

std::string Summary(const database::Contents& contents) {
  std::string text = std::to_string(contents.problems.size());
  for (const database::DeviceEntries& measured : contents.devices) {
    text += measured.device.name;
    for (const database::Entry& entry : measured.entries) {
      text += ToString(entry.key) + ToString(entry.variant) + std::to_string(entry.seconds);
    }
  }
  return text;
}

// The file may have been written for any device, or edited to name this one.
// Each device elects its own repertoires, which is slow, so an input tries two: `turn` says which.
void SelectFrom(const database::DeviceEntries& measured, std::size_t turn) {
  static const std::vector<autogemm::DeviceTraits> devices = test::AllDevices();
  const database::Tunings tunings{.tables = {{"fuzzed", measured}}};
  for (const std::size_t index : {turn, turn + devices.size() / 2}) {
    const autogemm::DeviceTraits& device = devices[index % devices.size()];
    for (database::Entry entry : measured.entries) {
      if (autogemm::NeedsFp64(entry.key.type.a) && !device.has_fp64) continue;
      entry.key.shape.m += entry.key.shape.n % 2;  // Exact for some, and near for others.
      const autogemm::Problem problem = database::ProblemOf(entry.key);
      const autogemm::Variant variant = select::BestVariant(device, problem, tunings).variant;
      Require(!variant.Refuses(device, problem), "selection gives what can run");
      Require(!variant.MakePlan(device, problem).launches.empty(), "what can run has a plan");
    }
  }
}

class TemporaryCache {
 public:
  ~TemporaryCache() { platform::Remove(cache_.Folder()); }

  // Whether either kind of record can be loaded from these bytes.
  bool Loads(std::string_view bytes, bool add_checksum) const {
    const cache::Key key = cache::MakeKey("", "", {});
    cache_.Forget(key);
    for (const std::string& name : {key.digest + ".program", key.digest + ".refused"}) {
      const std::string head = "clgemm cache 1\n" + cache::DigestOf({name, bytes});
      platform::AppendToFile(platform::JoinPath(cache_.Folder(), name),
                             (add_checksum ? head : "") + std::string(bytes));
    }
    Require(cache_.List().size() == 2, "damaged files are listed too");
    return cache_.Load(key) || cache_.LoadRefusal(key);
  }

 private:
  cache::DiskCache cache_{
      platform::JoinPath(platform::TemporaryFolder(),
                         "clgemm-fuzz-" + std::to_string(platform::ProcessId())),
      cache::kDefaultLimitBytes};
};

}  // namespace

bool TryDatabase(std::string_view bytes) {
  const database::Contents contents = database::ParseDatabase(bytes);
  if (!contents.readable) {
    Require(contents.devices.empty() && contents.problems.size() == 1, "a refusal has one reason");
    return false;
  }
  const std::string rewritten = database::FormatDocument(database::ParseDocument(bytes));
  Require(Summary(database::ParseDatabase(rewritten)) == Summary(contents),
          "a rewrite changes no entry");
  for (const database::DeviceEntries& one : contents.devices) SelectFrom(one, bytes.size());
  return std::ranges::any_of(contents.devices,
                             [](const auto& measured) { return !measured.entries.empty(); });
}

bool TryCache(std::string_view bytes) {
  static const TemporaryCache cache;
  Require(!cache.Loads(bytes, false), "nothing is loaded without its checksum");
  return cache.Loads(bytes, true);
}

bool TryShapeList(std::string_view bytes) {
  try {
    const std::vector<tuner::ListedShape> rows = tuner::ParseShapeList(bytes);
    for (const tuner::ListedShape& row : rows) {
      const autogemm::Shape& shape = row.shape;
      Require(std::min({shape.m, shape.n, shape.k, shape.batch}) >= 1, "extents are positive");
    }
    return !rows.empty();
  } catch (const std::invalid_argument& refusal) {
    Require(std::string_view(refusal.what()).starts_with("line "), "a refusal names its line");
    return false;
  }
}

}  // namespace clgemm::fuzz
