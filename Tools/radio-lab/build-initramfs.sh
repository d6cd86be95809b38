#!/usr/bin/env bash
# build-initramfs.sh KERNEL OUTPUT: packs guest/mount-root with busybox and the modules that it needs.
set -euo pipefail

root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
mkdir "$root"/{host,layer,root,modules}
cp /bin/busybox "$root"
cp "$(dirname "$0")/guest/mount-root" "$root/init"

# Numbered, since they must load in this order.
number=10
modprobe -d "$1" -S "$(ls "$1/lib/modules")" --show-depends -a virtio_pci 9pnet_virtio 9p overlay |
  awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
  while read -r module; do cp "$module" "$root/modules/$((number++))-${module##*/}"; done

(cd "$root" && find . | busybox cpio -o -H newc 2>/dev/null) >"$2"
