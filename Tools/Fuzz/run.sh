#!/usr/bin/env bash
# Fuzzes our parsers with libFuzzer, as many at once as there are cores.
#
#   [RUNS=10000000] [LENGTH=512] Tools/Fuzz/run.sh [PARSER]...
#
# LENGTH is the most bytes in an input. Short ones run several times as fast.
# The parsers are those of Tests/ParserTests/Parsers, all by default. An input that fails is saved in
# fixtures/fuzz, from where the tests replay it: mend the parser and commit both.
set -euo pipefail
cd "$(dirname "$0")/../.."

export WORK=$PWD/.build/fuzz RUNS=${RUNS:-10000000} LENGTH=${LENGTH:-512}
# Swift's own crash handler would get in before libFuzzer has saved the input.
export SWIFT_BACKTRACE=enable=no

fuzz() {
  local log=$WORK/$1.log
  if NEARBY_FUZZ_PARSER=$1 "$WORK/release/fuzz" "$WORK/corpus/$1" -runs="$RUNS" -max_len="$LENGTH" -timeout=30 \
    -entropic_scale_per_exec_time=1 \
    -print_funcs=0 -report_slow_units=30 -artifact_prefix="fixtures/fuzz/$1-" >"$log" 2>&1; then
    echo "$1: $(tail -n 1 "$log")"
  else
    echo "$1: FAILED, see $log" >&2
    return 1
  fi
}
export -f fuzz

NEARBY_FUZZ=1 swift build -c release --product fuzz --scratch-path "$WORK" --sanitize=fuzzer \
  -Xswiftc -enable-testing
mkdir -p "$WORK/corpus"
(cd "$WORK/corpus" && env -u NEARBY_FUZZ_PARSER "$WORK/release/fuzz" -runs=0 -verbosity=0)

mapfile -t parsers < <(ls "$WORK/corpus")
for parser; do
  [[ -d $WORK/corpus/$parser ]] || { echo "no parser '$parser': choose from ${parsers[*]}" >&2; exit 2; }
done
# shellcheck disable=SC2016  # The inner shell expands it.
printf '%s\n' "${@:-${parsers[@]}}" | xargs --max-args=1 --max-procs="$(nproc)" bash -c 'fuzz "$0"'
