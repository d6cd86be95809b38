#!/usr/bin/env bash
# demo.sh PROGRAMS FOLDER: sends FOLDER by name to a receiver on this machine, and compares the copy.
#
# Both ends get throwaway identities, and the receiver accepts this sender alone.
set -euo pipefail

programs=$1 folder=$2
scratch=$(mktemp -d)
name=demo-${scratch##*.}
receiver=

clean_up() {
  if [[ $receiver ]]; then
    kill "$receiver" 2>/dev/null || true
    wait "$receiver" || true
  fi
  rm -rf "$scratch"
}
trap clean_up EXIT

export XDG_STATE_HOME=$scratch/state
as_sender() { XDG_CONFIG_HOME=$scratch/sender "$programs/$1" "${@:2}"; }
announce() { printf '\n$ %s\n' "$*"; }

announce "nearrecv --name $name --once in &"
XDG_CONFIG_HOME=$scratch/receiver "$programs/nearrecv" --quiet --name "$name" --once \
  --from "$(as_sender nearpeer id)" "$scratch/in" </dev/null &
receiver=$!

# At full speed it would be over before the bars could be seen.
announce "nearsend --to $name --limit 150k $folder    # slowed down, to show the bars"
as_sender nearsend --to "$name" --limit 150k "$folder"
wait "$receiver"
receiver=

announce "diff -r $folder in/${folder##*/}"
diff --recursive --no-dereference "$folder" "$scratch/in/${folder##*/}"
echo "The copy is identical."
