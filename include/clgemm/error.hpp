// How clgemm's C++ API reports failure.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "clgemm/export.h"

namespace clgemm {

/// Values of Error::code() for faults that clgemm finds itself. Any other code is OpenCL's own,
/// such as CL_BUILD_PROGRAM_FAILURE (-11). Those that clBLAS and CLBlast have keep their numbers.
enum Status : int {
  kInvalidMatrixA = -1022,  ///< Null, not a buffer, of another context, or not accessible.
  kInvalidMatrixB = -1021,
  kInvalidMatrixC = -1020,
  kInvalidDimension = -1017,  ///< A size or byte count overflows.
  kInvalidLeadingDimensionA = -1016,
  kInvalidLeadingDimensionB = -1015,
  kInvalidLeadingDimensionC = -1014,
  kBufferTooSmallA = -1011,
  kBufferTooSmallB = -1010,
  kBufferTooSmallC = -1009,
  kNoDoublePrecision = -2044,
  kInvalidBatch = -2049,  ///< Outputs overlap.
  kInvalidWorkspace = -2050,
  kInvalidArgument = -3000,  ///< An enumerator, pair of types, variant or setting is not valid.
  kInvalidEpilogue = -3001,
  kWrongResult = -3002,  ///< A kernel failed its proof and no other was left or allowed.
  kInternalError = -3003,
  kNoSharedVirtualMemory = -3004,
};

/// One variant that was tried and given up.
struct Attempt {
  std::string variant;
  std::string options;      ///< The compiler's options.
  int code = 0;             ///< As Error::code().
  std::string reason;       ///< The step that failed, in words.
  std::string build_log;    ///< Empty if the compiler said nothing.
  std::string source_path;  ///< Where the refused source was saved; empty if it was not.
};

class CLGEMM_EXCEPTION Error : public std::runtime_error {
 public:
  Error(int code, const std::string& message, std::vector<Attempt> attempts = {},
        bool output_modified = false)
      : std::runtime_error(message),
        code_(code),
        attempts_(std::move(attempts)),
        output_modified_(output_modified) {}

  /// A Status or an OpenCL error code.
  int code() const noexcept { return code_; }
  const std::vector<Attempt>& attempts() const noexcept { return attempts_; }
  /// False if C is untouched; true if a kernel that writes it had been enqueued.
  bool output_modified() const noexcept { return output_modified_; }

 private:
  int code_;
  std::vector<Attempt> attempts_;
  bool output_modified_;
};

}  // namespace clgemm
