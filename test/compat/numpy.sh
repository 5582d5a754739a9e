#!/usr/bin/env bash
# Runs NumPy, and SciPy if it is there, with libclgemm-cblas in front and no word of their BLAS.
#
#   numpy.sh LIBRARY PYTHON
library=$(realpath "$1") python=$2
# shellcheck source=test/compat/outside.sh
source "$(dirname "$0")/outside.sh"

# Small whole numbers make every product exact, and NumPy multiplies integers without BLAS.
cat >program.py <<'END'
import importlib.util
import numpy as np

whole = np.random.default_rng(1).integers(-9, 9, (150, 130))
a, b, small = whole * 1.0, whole.T * 1.0, whole[:8, :8]
assert (a @ b == whole @ whole.T).all()
assert (a.T @ a == whole.T @ whole).all()
assert ((small * 1.0) @ (small * 1.0) == small @ small).all()
calls = 2
if importlib.util.find_spec("scipy"):
    from scipy.linalg.blas import dgemm

    assert (dgemm(1.0, a, b) == whole @ whole.T).all()
    calls += 1
print(f"expect: {calls} calls on device")
END
LD_PRELOAD=$library CLGEMM_CBLAS_THRESHOLD=100 CLGEMM_CBLAS_REPORT=1 "$python" program.py >log 2>&1 ||
  fail "NumPy failed" log
grep "cblas: $(sed -n 's/^expect: //p' log) .* [1-9][0-9]* calls on the host" log ||
  fail "the large products did not run on the device, or the small one did" log
