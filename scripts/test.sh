#!/usr/bin/env bash
# Installs what the tests need, builds everything and runs the tests.
#
#   scripts/test.sh [--preset NAME] [CTEST OPTION...]
#
# The presets are those of CMakePresets.json. For example, -L database runs the tests of
# test/database, and -LE device those that need no OpenCL device.
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

preset=default
if [[ ${1:-} == --preset ]]; then
  preset=${2:?--preset needs a name}
  shift 2
fi

# Besides GoogleTest: the benchmark's peers, other projects' test suites for the drop-in libraries,
# and what the tests of the packages and the Python module use.
install_build_packages libgtest-dev libopenblas-dev libclblast-dev clblast-tests libblas-test \
  pkg-config python3-jsonschema python3-matplotlib python3-numpy python3-pyopencl python3-pytest \
  python3-venv
# Debian has neither the oracle for quantised weights nor NumPy's narrow types.
install_python_packages tests gguf==0.19.0 ml_dtypes==0.5.1

heading "Building"
build "$preset"

heading "Testing"
ctest --preset "$preset" --parallel "$jobs" "$@"
