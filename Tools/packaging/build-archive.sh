#!/usr/bin/env bash
# build-archive.sh PROGRAMS OUTPUT: packs the commands, for any distribution, as OUTPUT/nearby-VERSION-linux-MACHINE.tar.xz.
set -euo pipefail
umask 022

programs=$1 output=$2
here=$(dirname "$0")
version=$("$programs/nearsend" --version | grep -oEm1 '[0-9]+(\.[0-9]+)+')
name=nearby-$version-linux-$(uname -m)
glibc=$(objdump -T "$programs"/near{send,chat} | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -n 1)

rm -rf "$output"
"$here/files.sh" install "$output/$name" /usr/local "$programs" commands
sed "s/@GLIBC@/$glibc/" "$here/archive-readme.txt" >"$output/$name/README"
cp "$here/debian/copyright" "$here/../../CHANGELOG.md" "$output/$name"
XZ_OPT=-1 tar -C "$output" --sort=name --owner=0 --group=0 --numeric-owner -cJf "$output/$name.tar.xz" "$name"
rm -r "${output:?}/$name"
