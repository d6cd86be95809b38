#!/usr/bin/env bash
# build-btvirt.sh OUTPUT: builds BlueZ's emulator of Bluetooth controllers, with two faults mended.
#
# Debian's build takes both ends of a connection to number it alike, which fails once an adapter has two peers,
# and it reports no signal strength. This one also carries at most 100 kB/s, as a good radio does: with no limit,
# Bluetooth takes all of the guest's one processor, and Wi-Fi comes up too late.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
echo "Downloading bluez-source" >&2
apt-get -qq -o APT::Sandbox::User=root download bluez-source
dpkg -x ./*.deb .
tar xf usr/src/bluez.tar.bz2 --strip-components 1
sed -i -e 's/\.rssi = 127;/.rssi = -50;/' \
  -e 's/return conn_add(\(.*\)ACL_HANDLE/static unsigned count; return conn_add(\11 + count++ % 255/' \
  -e '/^static void send_acl/,/^}/s/num_completed_packets/usleep(10 * len); &/' \
  emulator/btdev.c
cc -w -O -I. -Ilib -D_GNU_SOURCE -DVERSION='"radio-lab"' -o btvirt lib/{bluetooth,hci}.c \
  emulator/{main,serial,server,vhci,btdev,phy,amp,le}.c \
  src/shared/{util,queue,crypto,ecc,mainloop,mainloop-notify,io-mainloop,timeout-mainloop}.c
mv btvirt "$1"
