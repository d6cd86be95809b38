#!/usr/bin/env bash
# docs.sh BUILD OUTPUT: builds each library's DocC reference. A broken link or any other warning fails.
set -euo pipefail
source Tools/checks/modules.sh

find_modules "$1"
output=$2
target=$(swiftc -print-target-info | sed -n 's/.*"triple": "\(.*\)".*/\1/p')
rm -rf "$output"

for library in "${libraries[@]}"; do
  symbols=$output/symbols/$library
  mkdir -p "$symbols"
  swift-symbolgraph-extract -module-name "$library" -target "$target" "${search[@]}" \
    -experimental-allowed-reexported-modules=NearbyFiles,NearbySource,NearbyInbox -skip-inherited-docs -output-dir "$symbols"
  # Given no catalog, DocC would take another library's.
  catalog=$(find "Sources/$library" -name '*.docc')
  docc convert "${catalog:-$symbols}" --additional-symbol-graph-dir "$symbols" --warnings-as-errors \
    --output-path "$output/$library.doccarchive"
done
