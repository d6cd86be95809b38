#!/usr/bin/env bash
# api.sh RELEASED PRESENT: of two built checkouts, lists the public API that the second has lost, and fails if any.
set -euo pipefail
source Tools/checks/modules.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
filter=$PWD/Tools/checks/public_only.py

# dump CHECKOUT LIBRARY: the library's API, with that of the modules which it re-exports.
dump() (
  cd "$1"
  find_modules .build/release
  mapfile -t parts < <(grep -rhoP '^@_exported (public )?import \KNearby\w+' "Sources/$2" | sort -u)
  modules=()
  for module in "$2" "${parts[@]}"; do modules+=(-module "$module"); done
  swift-api-digester -dump-sdk "${modules[@]}" "${search[@]}" -abort-on-module-fail \
    -avoid-location -avoid-tool-args -o "$scratch/dump.json"
  python3 "$filter" <"$scratch/dump.json"
)

status=0
for library in "${libraries[@]}"; do
  [[ -d $1/Sources/$library ]] || continue
  dump "$1" "$library" >"$scratch/released.json"
  dump "$2" "$library" >"$scratch/present.json"
  swift-api-digester -diagnose-sdk -input-paths "$scratch/released.json" -input-paths "$scratch/present.json" \
    -o "$scratch/report"
  # The report has a heading for each kind of break, and the digester succeeds whatever it found.
  if grep -vE '^(/\*.*\*/)?$' "$scratch/report"; then
    echo "$library differs from the release. What its user docs showed needs an upgrade step." >&2
    status=1
  fi
done
exit "$status"
