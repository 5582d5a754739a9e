// Turns a KernelSpec into the text of its program.
#pragma once

#include <string>

#include "autogemm/model/kernel_spec.hpp"

namespace clgemm::autogemm {

/// The constants, then the template's file with each `#include` resolved once. The same spec gives
/// the same bytes in any locale.
std::string EmitSource(const KernelSpec& spec);

}  // namespace clgemm::autogemm
