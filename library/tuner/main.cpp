// clblas-tune. docs/tuning.md is its manual.
#include "library/tuner/commands/commands.hpp"

int main(int argc, char** argv) { return clgemm::tuner::RunCommandLine(argc, argv); }
