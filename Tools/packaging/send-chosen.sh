#!/bin/sh
# send-chosen kde|xfce PATH...: what a file manager runs. It opens the window, or without that the desktop's terminal.
desktop=$1
shift
[ ! -x /usr/bin/nearby ] || exec /usr/bin/nearby -- "$@"

# Konsole expands variables in a command's words, and exo-open splits them anew. Neither changes base64.
# shellcheck disable=SC2046 # Each of its lines is one word.
set -- /usr/libexec/nearby/send-window --base64 $(printf '%s\0' "$@" | base64)
[ "$desktop" != kde ] || exec konsole -e "$@"
exec exo-open --launch TerminalEmulator "$@"
