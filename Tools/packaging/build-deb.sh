#!/usr/bin/env bash
# build-deb.sh PROGRAMS OUTPUT: packages the built commands as OUTPUT/nearby_VERSION_ARCHITECTURE.deb.
#
# The maintainer is $DEBFULLNAME <$DEBEMAIL>, or else the author of the last commit.
set -euo pipefail
umask 022

programs=$1 output=$2
here=$(dirname "$0")
version=$("$programs/nearsend" --version | grep -oEm1 '[0-9]+(\.[0-9]+)+')
maintainer="${DEBFULLNAME:-$(git log -1 --format=%an)} <${DEBEMAIL:-$(git log -1 --format=%ae)}>"
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}

# dpkg's tools expect the layout of a source package.
rm -rf "$output"
root=$output/debian/nearby
mkdir -p "$root/DEBIAN"
"$here/files.sh" install "$root" /usr "$programs"
sed "1a Maintainer: $maintainer" "$here/debian/control" >"$output/debian/control"
cat >"$output/debian/changelog" <<END
nearby ($version) unstable; urgency=medium

  * Nearby $version.

 -- $maintainer  $(date --rfc-email --utc --date="@$SOURCE_DATE_EPOCH")
END
install -D -m 644 -t "$root/usr/share/doc/nearby" "$here/debian/copyright" "$output/debian/changelog"
install -m 644 "$here/../../CHANGELOG.md" "$root/usr/share/doc/nearby/NEWS"
gzip -9n "$root"/usr/share/man/man?/* "$root"/usr/share/doc/nearby/{changelog,NEWS}

cd "$output"
(
  cd debian/nearby
  find etc -type f -printf '/%p\n' >DEBIAN/conffiles
  find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums
)
dpkg-shlibdeps debian/nearby/usr/bin/*
dpkg-gencontrol -Pdebian/nearby
dpkg-deb --root-owner-group -Zxz -z1 --build debian/nearby .
rm -r debian
