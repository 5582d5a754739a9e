#include "library/runtime/support/log.hpp"

#include <array>
#include <cstdio>
#include <memory>
#include <mutex>

#include "library/runtime/support/immortal.hpp"

namespace clgemm::runtime {
namespace {

struct Destinations {
  std::mutex mutex;
  std::shared_ptr<const LogCallback> callback;
  std::optional<LogLevel> printed_level;

  bool Prints(LogLevel level) const { return printed_level && level <= *printed_level; }
};

void Print(LogLevel level, const std::string& message) {
  constexpr std::array kLevelNames = {"warning", "info", "debug"};
  std::fprintf(stderr, "clgemm %s: %s\n", kLevelNames.at(static_cast<std::size_t>(level)),
               message.c_str());
}

}  // namespace

void SetLogSink(LogCallback callback) {
  // Declared before the lock, so that the old callback is destroyed outside it.
  auto sink = callback ? std::make_shared<const LogCallback>(std::move(callback)) : nullptr;
  auto& destinations = Immortal<Destinations>();
  const std::scoped_lock lock(destinations.mutex);
  destinations.callback.swap(sink);
}

void SetPrintedLevel(std::optional<LogLevel> level) {
  auto& destinations = Immortal<Destinations>();
  const std::scoped_lock lock(destinations.mutex);
  destinations.printed_level = level;
}

bool IsLogged(LogLevel level) {
  auto& destinations = Immortal<Destinations>();
  const std::scoped_lock lock(destinations.mutex);
  return destinations.callback != nullptr || destinations.Prints(level);
}

void Log(LogLevel level, const std::string& message) {
  auto& destinations = Immortal<Destinations>();
  std::unique_lock lock(destinations.mutex);
  const std::shared_ptr<const LogCallback> callback = destinations.callback;
  if (callback == nullptr) {
    if (destinations.Prints(level)) Print(level, message);
    return;
  }
  lock.unlock();
  try {
    (*callback)(level, message);
  } catch (...) {
    return;
  }
}

}  // namespace clgemm::runtime
