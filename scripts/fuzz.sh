#!/usr/bin/env bash
# Runs libFuzzer, with ASan and UBSan, on the readers of databases, cache files and shape lists.
#
#   scripts/fuzz.sh [SECONDS]   for each reader; 60 unless given
#
# The corpus grows in build-fuzz/corpus, and an input that fails is saved in build-fuzz.
source "$(dirname "$0")/common.sh"
exit_if_help "$@"

seconds=${1:-60}
corpus=build-fuzz/corpus

install_build_packages libgtest-dev clang-19 libclang-rt-19-dev
build fuzz fuzzDatabase fuzzCache fuzzShapeList

mkdir -p "$corpus"/{Database,Cache,ShapeList}
cp test/database/version-1.json "$corpus/Database"
printf '5:tiled5:right6:binary' >"$corpus/Cache/program"
printf '5:tiled%s:%s3:-113:log' "${#EPOCHSECONDS}" "$EPOCHSECONDS" >"$corpus/Cache/refusal"
cp bench/shapes/*.txt "$corpus/ShapeList"

for reader in Database Cache ShapeList; do
  heading "Fuzzing $reader for $seconds s"
  "build-fuzz/bin/fuzz$reader" "$corpus/$reader" -max_total_time="$seconds" -timeout=10 \
    -artifact_prefix=build-fuzz/ -verbosity=0 -print_final_stats=1
done
