// The log: to the program's callback, else to stderr if CLGEMM_LOG asks, else nowhere.
#pragma once

#include <optional>
#include <string>

#include "clgemm/clgemm.hpp"

namespace clgemm::runtime {

void SetLogSink(LogCallback callback);

/// The most detailed level that reaches stderr while there is no callback; empty for none.
void SetPrintedLevel(std::optional<LogLevel> level);

/// For callers that would rather not compose a message that nobody reads.
bool IsLogged(LogLevel level);

/// What the callback throws is dropped: a log must not fail a call.
void Log(LogLevel level, const std::string& message);

}  // namespace clgemm::runtime
