#!/usr/bin/env bash
# fetch-kernel.sh CACHE: unpacks Debian's kernel there unless it is there, and prints its folder.
set -euo pipefail

package=$(apt-cache depends linux-image-amd64 | awk '/Depends: linux-image/ { print $2 }')
kernel=$1/${package:?found no kernel package}
if [[ ! -d $kernel ]]; then
  scratch=$(mktemp -d -p "$1")
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch"
  echo "Downloading $package" >&2
  apt-get -qq -o APT::Sandbox::User=root download "$package" >&2
  dpkg -x ./*.deb unpacked
  depmod -b unpacked "${package#linux-image-}"
  mv -T unpacked "$kernel"
fi
echo "$kernel"
