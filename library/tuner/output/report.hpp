// A finished run as one HTML page with its charts in it: no script, and no other file.
#pragma once

#include <string>

#include "library/tuner/output/summary.hpp"

namespace clgemm::tuner {

std::string HtmlReport(const Summary& summary);

}  // namespace clgemm::tuner
