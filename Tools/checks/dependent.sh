#!/usr/bin/env bash
# dependent.sh PROGRAMS: builds the README's example as a new package that depends on the last commit by git
# URL and version tag, and runs it. That fails for what a checkout's own build lets pass, such as unsafe flags.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

git clone --quiet . "$scratch/nearby"
git -C "$scratch/nearby" tag --force 99.0.0

mkdir -p "$scratch/example/Sources/example"
awk '/^```$/ && inside { exit } inside; /^```swift$/ { inside = 1 }' README.md \
  >"$scratch/example/Sources/example/main.swift"
cat >"$scratch/example/Package.swift" <<END
// swift-tools-version: 6.1
import PackageDescription

let package = Package(
  name: "example",
  dependencies: [.package(url: "file://$scratch/nearby", from: "99.0.0")],
  targets: [
    .executableTarget(
      name: "example",
      dependencies: ["Nearby", "NearbyTransfer", "NearbyTerminal"].map { .product(name: \$0, package: "nearby") })
  ]
)
END
swift build --package-path "$scratch/example" --disable-index-store -debug-info-format none
PYTHONPATH=Tools python3 Tools/checks/run_example.py "$scratch/example/.build/debug/example" "$1"
