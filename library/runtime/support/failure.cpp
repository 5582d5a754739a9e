#include "library/runtime/support/failure.hpp"

#include <fmt/core.h>

#include <new>

#include "library/opencl/status.hpp"

namespace clgemm::runtime {
namespace {

// Attempt::build_log keeps all of it; a message has to stay readable.
constexpr std::size_t kLongestQuotedLog = 4000;

Attempt AttemptOf(int code, std::string reason) {
  Attempt attempt;
  attempt.code = code;
  attempt.reason = std::move(reason);
  return attempt;
}

std::string QuoteLog(const std::string& log) {
  constexpr std::string_view kNewLine = "\n       | ";
  std::string quoted(kNewLine);
  for (const char letter : std::string_view(log).substr(0, kLongestQuotedLog)) {
    if (letter == '\n') {
      quoted += kNewLine;
    } else {
      quoted += letter;
    }
  }
  if (log.size() > kLongestQuotedLog) {
    quoted += fmt::format(" [{} more bytes]", log.size() - kLongestQuotedLog);
  }
  return quoted;
}

}  // namespace

Attempt CurrentFailure() {
  try {
    throw;
  } catch (const Error& error) {
    return error.attempts().empty() ? AttemptOf(error.code(), error.what())
                                    : error.attempts().back();
  } catch (const std::bad_alloc&) {
    return AttemptOf(CL_OUT_OF_HOST_MEMORY, "the host ran out of memory");
  } catch (const std::exception& error) {
    return AttemptOf(kInternalError, fmt::format("the generator failed: {}", error.what()));
  }
}

void ThrowFailure(const Attempt& attempt) { throw Error(attempt.code, attempt.reason, {attempt}); }

Attempt FailedProofBefore() {
  return AttemptOf(kWrongResult, "it has failed its proof on this driver before");
}

bool IsLasting(const Attempt& attempt) {
  if (attempt.reason.ends_with(kNothingBuilds)) return false;
  // A compiler that runs out of memory may only say so in its log.
  for (const char* symptom : {"ut of memory", "Cannot allocate memory", "bad_alloc"}) {
    if (attempt.build_log.find(symptom) != std::string::npos) return false;
  }
  return !opencl::IsShortage(attempt.code);
}

bool IsAllocationFailure(const Attempt& attempt) {
  return opencl::IsShortage(attempt.code) || attempt.code == CL_INVALID_BUFFER_SIZE;
}

bool BlamesTheCall(const Attempt& attempt) {
  switch (attempt.code) {
    case CL_INVALID_COMMAND_QUEUE:
    case CL_INVALID_CONTEXT:
    case CL_INVALID_EVENT_WAIT_LIST:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
    case CL_INVALID_MEM_OBJECT:
    case CL_MISALIGNED_SUB_BUFFER_OFFSET:
      return true;
    default:
      return false;
  }
}

std::string Describe(const Attempt& attempt) {
  std::string text = fmt::format("{}\n     {}\n     options: {}", attempt.variant, attempt.reason,
                                 attempt.options.empty() ? "none" : attempt.options);
  if (!attempt.source_path.empty()) text += "\n     source: " + attempt.source_path;
  if (!attempt.build_log.empty()) text += "\n     build log:" + QuoteLog(attempt.build_log);
  return text;
}

Error FinalError(const std::string& headline, const autogemm::DeviceTraits& device,
                 const autogemm::Problem& problem, std::vector<Attempt> attempts,
                 bool output_modified) {
  std::string message =
      fmt::format("{}; {}\n  problem: {} (column-major)\n  device: {}\n  driver: {} {}", headline,
                  output_modified ? "part of C may have been written" : "C is untouched",
                  Describe(problem), device.name, device.platform, device.driver_version);
  for (std::size_t index = 0; index < attempts.size(); ++index) {
    message += fmt::format("\n  {}. {}", index + 1, Describe(attempts[index]));
  }
  const int code = attempts.back().code;
  return {code, message, std::move(attempts), output_modified};
}

}  // namespace clgemm::runtime
