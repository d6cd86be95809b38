#!/bin/sh
# What a file manager runs in a new terminal window, which would otherwise close before the result is read.
/usr/bin/nearsend -- "$@"
status=$?
printf '\nPress Enter to close this window. '
read -r _
exit "$status"
