#include "library/runtime/support/recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>

#include "library/database/entry.hpp"
#include "library/platform/files.hpp"
#include "library/platform/system.hpp"
#include "library/runtime/support/call_details.hpp"
#include "library/runtime/support/immortal.hpp"
#include "library/runtime/support/log.hpp"

namespace clgemm::runtime {
namespace {

using Clock = std::chrono::steady_clock;

// The pause between writes doubles, which keeps the file of a long run short.
constexpr std::chrono::seconds kFirstPause{10};
constexpr std::chrono::seconds kLongestPause{3600};
constexpr std::size_t kMaxPendingProblems = 65536;

struct Recorder {
  std::mutex mutex;
  std::string path;
  std::map<std::pair<database::EntryKey, CallDetails>, std::int64_t> pending;
  std::int64_t counting_process = 0;
  std::chrono::seconds pause = kFirstPause;
  Clock::time_point last_write = Clock::now();

  // A forked child inherits counts that its parent will write.
  void DropInheritedCounts() {
    const std::int64_t process = platform::ProcessId();
    if (std::exchange(counting_process, process) != process) pending.clear();
  }

  void Write() {
    DropInheritedCounts();
    if (pending.empty()) return;
    // Each write brings its own header, so the file may be new, or hold other columns already.
    std::string text = "m n k transposes type mode batch count\n";
    for (const auto& [call, count] : pending) {
      const auto& [key, details] = call;
      text += fmt::format("{} {} {} {} {} {} {} {}{}\n", key.shape.m, key.shape.n, key.shape.k,
                          database::TransposesOf(key), NameOf(key.type), autogemm::NameOf(key.mode),
                          key.shape.batch, count, ToString(details));
    }
    pending.clear();
    last_write = Clock::now();
    platform::CreateFolders(platform::ParentFolder(path));
    platform::AppendToFile(path, text);
  }

  void WriteOrWarn() {
    try {
      Write();
    } catch (const std::system_error& failure) {
      Log(LogLevel::kWarning, fmt::format("CLGEMM_RECORD cannot be written: {}", failure.what()));
    }
  }
};

struct FlushAtExit {
  ~FlushAtExit() {
    SetLogSink({});  // What the program's callback uses may be gone by now.
    // An exit handler that runs later may still multiply, and nothing flushes after it.
    auto& recorder = Immortal<Recorder>();
    const std::scoped_lock lock(recorder.mutex);
    recorder.pause = {};
    recorder.WriteOrWarn();
  }
};

}  // namespace

void RecordTo(const std::string& path) {
  auto& recorder = Immortal<Recorder>();
  const std::scoped_lock lock(recorder.mutex);
  if (path == recorder.path) return;
  recorder.WriteOrWarn();
  recorder.path = path;
}

void Record(const autogemm::Problem& problem, bool reads_c) {
  static const FlushAtExit flush_at_exit;
  auto& recorder = Immortal<Recorder>();
  const std::scoped_lock lock(recorder.mutex);
  if (recorder.path.empty()) return;
  recorder.DropInheritedCounts();
  // Unlike the database, a record keeps conjugation, which has kernels of its own. A call that only
  // scales C is recorded with alpha 0 and a k of 1.
  database::EntryKey key = database::KeyOf(problem);
  key.transpose_a = problem.a.transpose;
  key.transpose_b = problem.b.transpose;
  key.shape.k = std::max<std::int64_t>(key.shape.k, 1);
  ++recorder.pending[{key, DetailsOf(problem, reads_c)}];
  if (Clock::now() - recorder.last_write >= recorder.pause ||
      recorder.pending.size() >= kMaxPendingProblems) {
    recorder.pause = std::min(2 * recorder.pause, kLongestPause);
    recorder.WriteOrWarn();
  }
}

void FlushRecord() {
  auto& recorder = Immortal<Recorder>();
  const std::scoped_lock lock(recorder.mutex);
  recorder.WriteOrWarn();
}

}  // namespace clgemm::runtime
