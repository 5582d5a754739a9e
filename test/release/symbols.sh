#!/usr/bin/env bash
# Fails if a library or a symbol that a release exported is gone.
#
#   symbols.sh LIST FOLDER   each line of LIST is a library below FOLDER and one of its symbols
set -euo pipefail

exported() {
  for library in $(cut -d ' ' -f 1 "$1" | uniq); do
    nm -D --defined-only "$2/$library" | awk -v library="$library" '{print library, $3}'
  done
}

missing=$(comm -23 <(sort "$1") <(exported "$@" | sort))
[[ -z $missing ]] || { printf 'No longer exported:\n%s\n' "$missing" && exit 1; }
