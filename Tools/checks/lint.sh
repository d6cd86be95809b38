#!/usr/bin/env bash
# Runs every linter, and fails at the end if any had a complaint.
set -uo pipefail

status=0
check() {
  echo "$1 ${2:-}"
  "$@" || status=1
}

mapfile -t scripts < <(grep -rlE '^#!.*\b(ba)?sh$' .ci Tools Tests fixtures)

check swift format lint --strict --parallel --recursive Package.swift Sources Tests Tools
check shellcheck --external-sources "${scripts[@]}"
check ruff check --quiet
check ruff format --quiet --check
check env MYPYPATH=Tools mypy --strict --explicit-package-bases Tools
check mandoc -Tlint -Wwarning man/*.[1-8]
check desktop-file-validate Tools/packaging/{nearby,app.nearby.Nearby}.desktop
check appstreamcli validate --no-net Tools/packaging/*.metainfo.xml
exit "$status"
