// Counts a program's problems into a file that clblas-tune and clblas-bench read: CLGEMM_RECORD.
#pragma once

#include <string>

#include "autogemm/model/problem.hpp"

namespace clgemm::runtime {

/// Where later counts go; empty for nowhere.
void RecordTo(const std::string& path);

/// Counts are appended to the file now and then, and at exit, so that processes add up and a killed
/// one leaves most of its record. A file that cannot be written is logged, and fails no call.
void Record(const autogemm::Problem& problem, bool reads_c);

void FlushRecord();

}  // namespace clgemm::runtime
