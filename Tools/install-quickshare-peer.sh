#!/usr/bin/env bash
# install-quickshare-peer.sh FOLDER: installs pyquickshare, the Quick Share program of others that the system
# tests run against. It needs Python 3.10 exactly, which micromamba fetches where the system has none.
set -euo pipefail

folder=$(realpath -m "$1")
[[ ! -e $folder/installed ]] || exit 0

rm -rf "$folder"
if python3.10 -c '' 2>/dev/null; then
  python3.10 -m venv "$folder"
elif command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge python=3.10 pip
else
  echo "Cannot install pyquickshare without python3.10 or micromamba; its tests will fail." >&2
  exit 0
fi
"$folder/bin/python" -m pip install --quiet pyquickshare==0.1.0.post1 aiofile==3.9.0 cryptography==51.0.1 \
  protobuf==7.37.1 zeroconf==0.152.1
touch "$folder/installed"
