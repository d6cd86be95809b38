#!/usr/bin/env bash
# install-packages.sh GROUP...: installs what is missing of these groups in debian-packages.txt.
set -euo pipefail

list=$(dirname "$0")/debian-packages.txt
mapfile -t wanted < <(awk -v groups=" $* " 'NF && index(groups, " " $1 " ") { print $2 }' "$list")

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt-get. If something is missing, install its form of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  state=$(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null || true)
  [[ " $state" == *" installed "* ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

echo "Installing missing Debian packages: ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null || ! sudo true; then
    echo "That needs root. Have this run, then try again: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
# One broken source fails the update, yet the others may have all that is needed.
"${apt[@]}" update || true
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}"
