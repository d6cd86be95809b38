#!/usr/bin/env bash
# dependent.sh OUTPUT: builds the examples of the README and of the libraries' reference pages into OUTPUT, as a new
# package that depends on the last commit by the URL of a plain clone, in the README's words.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone --quiet . "$scratch/nearby"
# A checkout may be on no branch.
git -C "$scratch/nearby" checkout --quiet -B main
dependency=$(grep -o '^\.package(url: [^)]*)' README.md | sed "s|<[^>]*>|file://$scratch/nearby|")

# extract NAME PAGE N: makes the Nth Swift listing of PAGE the program NAME.
names=()
extract() {
  names+=("$1")
  mkdir -p "$scratch/examples/Sources/$1"
  awk -v wanted="$3" '/^```$/ { inside = 0 } inside; /^```swift$/ { inside = ++seen == wanted }' "$2" \
    >"$scratch/examples/Sources/$1/main.swift"
}
extract receiver README.md 2
extract sender README.md 3
extract relay Sources/NearbyService/NearbyService.docc/NearbyService.md 1
extract page Sources/NearbyWeb/NearbyWeb.docc/NearbyWeb.md 1
extract phone Sources/NearbyLocalSend/NearbyLocalSend.docc/NearbyLocalSend.md 1
extract android Sources/NearbyQuickShare/NearbyQuickShare.docc/NearbyQuickShare.md 1
extract radio Sources/NearbyRadio/NearbyRadio.docc/NearbyRadio.md 1
extract greeter Sources/Nearby/Nearby.docc/Nearby.md 1
extract cards Sources/NearbyTransfer/NearbyTransfer.docc/NearbyTransfer.md 1
extract question Sources/NearbyTerminal/NearbyTerminal.docc/NearbyTerminal.md 1

cat >"$scratch/examples/Package.swift" <<END
// swift-tools-version: 6.1
import PackageDescription

let libraries = [
  "Nearby", "NearbyLocalSend", "NearbyQuickShare", "NearbyRadio", "NearbyService", "NearbyTerminal",
  "NearbyTransfer", "NearbyWeb",
]
let package = Package(
  name: "examples",
  dependencies: [$dependency],
  targets: [$(printf '"%s", ' "${names[@]}")].map { name in
    .executableTarget(name: name, dependencies: libraries.map { .product(name: \$0, package: "nearby") })
  }
)
END
swift build --package-path "$scratch/examples" --disable-index-store -debug-info-format none
mkdir -p "$1"
for name in "${names[@]}"; do cp "$scratch/examples/.build/debug/$name" "$1"; done
