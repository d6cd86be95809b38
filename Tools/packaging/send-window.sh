#!/bin/bash
# What a file manager runs in a new terminal window, which would otherwise close before the result is read.
paths=("$@")
[[ ${1:-} != --base64 ]] || mapfile -d '' paths < <(printf %s "${@:2}" | base64 --decode)
/usr/bin/nearsend -- "${paths[@]}"
status=$?
printf '\nPress Enter to close this window. '
read -r _
exit "$status"
