// The second stage of a build that uses Hopper's own instructions: the host's half of sm90a.cl.
#pragma once

#include <string>
#include <string_view>

namespace clgemm::autogemm {

/// KernelTemplate::edit_binary: uncovers the hidden instructions and retargets the PTX to sm_90a.
std::string RevealSm90a(std::string_view binary);

}  // namespace clgemm::autogemm
