// What went wrong with a variant: how it is judged, and how it is put into words.
#pragma once

#include <string>
#include <vector>

#include "autogemm/emit/description.hpp"
#include "autogemm/model/device_traits.hpp"
#include "clgemm/error.hpp"

namespace clgemm::runtime {

/// The exception being handled, without its variant.
Attempt CurrentFailure();

/// Throws an Error from which CurrentFailure gives `attempt` back.
[[noreturn]] void ThrowFailure(const Attempt& attempt);

Attempt FailedProofBefore();

/// Ends the reason of a failed build when the fault is the machine's, such as a full disk.
inline constexpr std::string_view kNothingBuilds = "; not even an empty kernel builds at present";

/// False for a shortage of memory or a fault of the machine, which may pass and so is never
/// remembered.
bool IsLasting(const Attempt& attempt);

/// Whether a buffer may be what the driver could not provide.
bool IsAllocationFailure(const Attempt& attempt);

/// Whether the fault lies with the queue, the buffers or the wait list: no other variant would
/// help.
bool BlamesTheCall(const Attempt& attempt);

/// The variant and its reason, then its options, source and log on lines of their own.
std::string Describe(const Attempt& attempt);

/// The error of a call that has given up. `attempts` is not empty; `headline` says why.
Error FinalError(const std::string& headline, const autogemm::DeviceTraits& device,
                 const autogemm::Problem& problem, std::vector<Attempt> attempts,
                 bool output_modified);

}  // namespace clgemm::runtime
