#!/usr/bin/env bash
# package-released.sh COMMIT FILE: builds that commit's Debian package, as FILE.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet --no-checkout . "$scratch"
git -C "$scratch" checkout --quiet "$1"
make -C "$scratch" deb
install -D -m 644 "$scratch"/.build/deb/*.deb "$2"
