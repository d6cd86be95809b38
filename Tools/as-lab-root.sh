#!/usr/bin/env bash
# as-lab-root.sh COMMAND...: runs COMMAND where it may make network namespaces. For an ordinary user that is a user
# namespace, with the subordinate IDs of /etc/subuid if there are any. Where the kernel allows none, it runs as it is.
set -euo pipefail

if ((EUID != 0)); then
  for other_users in --map-auto ''; do
    namespace=(unshare --user --map-root-user ${other_users:+"$other_users"})
    if "${namespace[@]}" true 2>/dev/null; then exec "${namespace[@]}" "$@"; fi
  done
fi
exec "$@"
