#!/usr/bin/env bash
# Sourced by the checks that read the compiled libraries.

# shellcheck disable=SC2034 # used by the scripts that source this one
libraries=(Nearby NearbyRadio NearbyTransfer NearbyService NearbyLocalSend NearbyQuickShare NearbyWeb NearbyTerminal MultipeerConnectivity)

# find_modules BUILD: sets `search` to the options with which a Swift tool can load that build's modules.
find_modules() {
  local map
  search=(-I "$1/Modules")
  for map in Sources/*/{,include/}module.modulemap "$1"/C*.build/module.modulemap; do
    [[ ! -e $map ]] || search+=(-Xcc "-fmodule-map-file=$map")
  done
}
