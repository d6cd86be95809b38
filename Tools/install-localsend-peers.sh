#!/usr/bin/env bash
# install-localsend-peers.sh FOLDER: installs the two LocalSend programs of others that the system tests
# run against. One that cannot be had is reported, and its tests are then skipped.
set -uo pipefail

folder=$(realpath -m "$1")

# environment FOLDER MINOR: makes a Python environment of version 3.MINOR or later.
environment() {
  local python
  for python in /usr/bin/python3 python3 python3.14 python3.13 python3.12; do
    if "$python" -c "import sys; sys.exit(sys.version_info < (3, $2))" 2>/dev/null; then
      "$python" -m venv "$1" && return
    fi
  done
  # One of the programs needs netifaces, which pip would have to compile.
  command -v micromamba >/dev/null &&
    micromamba create --quiet --yes --prefix "$1" --channel conda-forge "python=3.$2" pip netifaces
}

# install NAME MINOR REQUIREMENT
install() {
  [[ ! -x $folder/$1/bin/$1 ]] || return 0
  if ! { environment "$folder/$1" "$2" && "$folder/$1/bin/python" -m pip install --quiet "$3"; }; then
    echo "Cannot install $3, which needs Python 3.$2; its tests will be skipped." >&2
    rm -rf "${folder:?}/$1"
  fi
}

install localsendd 11 'localsendd==0.1.1'
install localsend 12 'localsend[cli]==0.1.2'
