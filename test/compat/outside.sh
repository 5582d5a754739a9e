# shellcheck shell=bash
# What the runners of other projects' test programs share. Sourcing it moves to a temporary folder.
#
# Such a program passes just as well on the library that it was linked with. The proof that clgemm
# did the work is CLGEMM_RECORD's count of the calls that the runtime took, in strict mode, where
# nothing falls back.

set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit

export CLGEMM_STRICT=1 CLGEMM_RECORD=$work/record OPENBLAS_NUM_THREADS=1 LC_ALL=C

# fail MESSAGE [LOG]
fail() {
  [[ ! -f ${2:-} ]] || tail -n 40 "$2" >&2
  echo "FAILED: $1" >&2
  exit 1
}

# Prints how many calls were recorded since it was last called.
take_record() {
  touch "$CLGEMM_RECORD"
  awk '$1 != "m" { calls += $8 } END { print calls + 0 }' "$CLGEMM_RECORD"
  rm "$CLGEMM_RECORD"
}
