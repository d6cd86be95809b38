#!/usr/bin/env bash
# build-deb.sh PROGRAMS OUTPUT: packages the built commands as OUTPUT/nearby_VERSION_ARCHITECTURE.deb, and the
# window, if it has been built, as nearby-gtk beside that.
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
mkdir -p "$output/debian"
sed "1a Maintainer: $maintainer" "$here/debian/control" >"$output/debian/control"
cat >"$output/debian/changelog" <<END
nearby ($version) unstable; urgency=medium

  * Nearby $version.

 -- $maintainer  $(date --rfc-email --utc --date="@$SOURCE_DATE_EPOCH")
END

# package NAME PART: one package, of that part of the installed files.
package() (
  root=$output/debian/$1
  mkdir -p "$root/DEBIAN"
  "$here/files.sh" install "$root" /usr "$programs" "$2"
  install -D -m 644 -t "$root/usr/share/doc/$1" "$here/debian/copyright" "$output/debian/changelog"
  install -m 644 "$here/../../CHANGELOG.md" "$root/usr/share/doc/$1/NEWS"
  gzip -9n "$root"/usr/share/man/man?/* "$root/usr/share/doc/$1"/{changelog,NEWS}

  cd "$root"
  [[ ! -d etc ]] || find etc -type f -printf '/%p\n' >DEBIAN/conffiles
  find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums
  cd ../..
  dpkg-shlibdeps "-Tdebian/$1.substvars" "debian/$1"/usr/bin/*
  dpkg-gencontrol "-p$1" "-Pdebian/$1" "-Tdebian/$1.substvars"
  dpkg-deb --root-owner-group -Zxz -z1 --build "debian/$1" .
)

package nearby commands
[[ ! -e $programs/nearby ]] || package nearby-gtk window
rm -r "$output/debian"
