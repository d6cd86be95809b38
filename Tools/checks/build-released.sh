#!/usr/bin/env bash
# build-released.sh COMMIT FOLDER: builds that commit's three commands, unoptimised, and leaves them in FOLDER.
set -euo pipefail

if ! git cat-file -e "$1^{commit}"; then
  echo "the commit $1 is not in this clone; fetch its history with: git fetch --unshallow" >&2
  exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git archive "$1" | tar -x -C "$scratch"

commands=(nearsend nearrecv nearpeer)
for command in "${commands[@]}"; do
  swift build --package-path "$scratch" --product "$command" --disable-index-store -debug-info-format none
done
mkdir -p "$2"
cp "${commands[@]/#/$scratch/.build/debug/}" "$2"
