#!/usr/bin/env bash
# api.sh check|record BUILD: compares the libraries' public API with its baseline, or rewrites that.
#
# Additions pass the check. Record them, so that they too are protected from then on.
set -euo pipefail
source Tools/checks/modules.sh

action=$1
find_modules "$2"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

status=0
for library in "${libraries[@]}"; do
  baseline=Tools/checks/api/$library.json
  swift-api-digester -dump-sdk -module "$library" "${search[@]}" -abort-on-module-fail \
    -avoid-location -avoid-tool-args -o "$scratch/dump.json"
  python3 Tools/checks/public_only.py <"$scratch/dump.json" >"$scratch/present.json"
  if [[ $action == record ]]; then
    mkdir -p "${baseline%/*}"
    cp "$scratch/present.json" "$baseline"
    continue
  fi
  swift-api-digester -diagnose-sdk -input-paths "$baseline" -input-paths "$scratch/present.json" \
    -o "$scratch/report"
  # The report has a heading for each kind of break, and the digester succeeds whatever it found.
  if grep -vE '^(/\*.*\*/)?$' "$scratch/report"; then
    echo "$library no longer offers the API in $baseline." >&2
    status=1
  fi
done
exit "$status"
